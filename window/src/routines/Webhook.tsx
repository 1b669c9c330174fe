/** What a webhook's sender must be given. */

import type { RoutineRow } from "../api/operations.gen";
import { Button, CopyButton, Dialog, Field, Input, openDialog, Words } from "../kit";

const LOCAL = "This address works only on Lookout's machine. `lookout phone` sets a public one.";

function ToCopy({ label, text, hint }: { label: string; text: string; hint?: string }) {
  return (
    <Field label={label} hint={hint && <Words text={hint} />}>
      <div className="inline">
        <Input readOnly className="mono" value={text} onFocus={(event) => event.target.select()} />
        <CopyButton text={text} label={`Copy ${label.toLowerCase().replace("url", "URL")}`} />
      </div>
    </Field>
  );
}

export function WebhookUrl({ url }: { url: string }) {
  return <ToCopy label="Webhook URL" text={url} hint={url.startsWith("https:") ? undefined : LOCAL} />;
}

export function showWebhook({ name, webhook }: RoutineRow): void {
  openDialog((close) => (
    <Dialog
      title={`Connect a sender to ${name}`}
      description={`It posts in the Standard Webhooks format${webhook?.secret ? ", or from GitHub" : ""}.`}
      onClose={close}
      footer={<Button onClick={close}>Done</Button>}
    >
      <WebhookUrl url={webhook?.url ?? ""} />
      {webhook?.secret && (
        <ToCopy label="Secret" text={webhook.secret} hint="Copy it now. It is not shown again." />
      )}
    </Dialog>
  ));
}
