/** The steps that make an OAuth client, and the form that takes it. */

import { ExternalLink, FileUp } from "lucide-react";
import { useRef, useState } from "react";
import { call, type InputOf, useAction } from "../api";
import type { SetupStep } from "../api/operations.gen";
import { Button, Card, Field, Form, Input } from "../kit";

const LARGEST_FILE = 50_000;

async function textOf(file: File) {
  const bytes = new Uint8Array(await file.slice(0, LARGEST_FILE).arrayBuffer());
  return new TextDecoder({ 255: "utf-16le", 254: "utf-16be" }[bytes[0] ?? 0]).decode(bytes);
}

interface Props {
  steps: SetupStep[];
  /** Left out when there is no client to go back to. */
  close?(): void;
}

export function ClientSetup({ steps, close }: Props) {
  const [clientId, setClientId] = useState("");
  const [clientSecret, setClientSecret] = useState("");
  const picker = useRef<HTMLInputElement>(null);
  const save = useAction(async (given: InputOf<"set_gmail_client">) => {
    await call("set_gmail_client", given);
    close?.();
  });
  return (
    <Card padded>
      <Form
        action="Save client"
        submit={{ ...save, run: () => save.run({ clientId, clientSecret }) }}
        disabled={!clientId.trim() || !clientSecret}
        onCancel={close}
        onPaste={(event) => {
          const file = event.clipboardData.getData("text").trim();
          if (!file.startsWith("{")) return;
          event.preventDefault();
          save.run({ file });
        }}
      >
        <ol className="gmail-steps">
          {steps.map(({ text, url }) => (
            <li key={url}>
              <a href={url} target="_blank" rel="noreferrer">
                {text} <ExternalLink size={12} aria-hidden />
              </a>
            </li>
          ))}
        </ol>
        <div>
          <Button icon={FileUp} onClick={() => picker.current?.click()}>
            Choose the JSON file
          </Button>
          <input
            ref={picker}
            type="file"
            accept=".json,application/json"
            hidden
            onChange={async ({ target }) => {
              const file = target.files?.[0];
              if (file) save.run({ file: await textOf(file) });
              target.value = "";
            }}
          />
        </div>
        <Field label="Client ID" hint="Or paste the whole JSON here.">
          <Input
            value={clientId}
            placeholder="123-abc.apps.googleusercontent.com"
            spellCheck={false}
            onChange={(event) => setClientId(event.target.value)}
          />
        </Field>
        <Field label="Client secret">
          <Input
            type="password"
            value={clientSecret}
            onChange={(event) => setClientSecret(event.target.value)}
          />
        </Field>
      </Form>
    </Card>
  );
}
