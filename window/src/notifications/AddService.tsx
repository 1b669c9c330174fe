import { useState } from "react";
import { call, useAction } from "../api";
import { Dialog, Field, Input, Words } from "../kit";

const EXAMPLES = "Such as `ntfys://ntfy.sh/TOPIC`, `tgram://BOT_TOKEN/CHAT_ID` or a Slack webhook's address.";

export function AddService({ close }: { close(): void }) {
  const [url, setUrl] = useState("");
  const [name, setName] = useState("");
  const add = useAction(() => call("add_channel", { url, name }).then(close));
  return (
    <Dialog
      title="Add a service"
      description="The service sees each notification's words. Its URL is kept encrypted and never shown again."
      action="Add"
      submit={add}
      disabled={!url.trim()}
      onClose={close}
    >
      <Field label="Apprise URL" hint={<Words text={EXAMPLES} />}>
        <Input
          autoFocus
          spellCheck={false}
          autoCapitalize="none"
          value={url}
          onChange={(event) => setUrl(event.target.value)}
        />
      </Field>
      <Field label="Name">
        <Input
          placeholder="The service's own"
          maxLength={60}
          value={name}
          onChange={(event) => setName(event.target.value)}
        />
      </Field>
    </Dialog>
  );
}
