/** A provider's accounts, each a key of its own. */

import { KeyRound, X } from "lucide-react";
import { useState } from "react";
import { call, useAction } from "../api";
import { attempt, Badge, Card, confirm, Dialog, Field, IconButton, Input, Row } from "../kit";
import { providerName, useModels } from "../models/models";
import "./usage.css";

export function AccountsDialog({ provider: name, close }: { provider: string; close(): void }) {
  const accounts = useModels().data?.providers.find((each) => each.name === name)?.accounts ?? [];
  const [label, setLabel] = useState("");
  const [key, setKey] = useState("");
  const add = useAction(async () => {
    await call("add_provider", { name, account: label, key });
    setLabel("");
    setKey("");
  });
  async function remove(account: string) {
    const body = "Its key is deleted. Requests go to the provider's other accounts.";
    if (await confirm({ title: `Remove ${account}?`, body, action: "Remove account", danger: true })) {
      await call("remove_provider", { name, account });
    }
  }
  const replaces = accounts.some((each) => each.label === label.trim().toLowerCase());
  const error = add.error && { ...add.error, next: add.error.next.replace(/, or add it with .*/, ".") };
  return (
    <Dialog
      title={`${providerName(name)} accounts`}
      description="When one is used up, requests move to the next."
      action={replaces ? "Replace its key" : "Add account"}
      submit={{ ...add, error }}
      disabled={!label.trim() || !key}
      onClose={close}
    >
      <Card>
        {accounts.map((account) => (
          <Row key={account.label} icon={KeyRound} title={account.label}>
            {account.source === "environment" ? (
              <Badge>From the environment</Badge>
            ) : (
              accounts.length > 1 && (
                <IconButton
                  icon={X}
                  size="sm"
                  label={`Remove ${account.label}`}
                  onClick={() => attempt(remove(account.label))}
                />
              )
            )}
          </Row>
        ))}
      </Card>
      <Field label="Label">
        <Input
          placeholder="work"
          autoCapitalize="off"
          value={label}
          onChange={(event) => setLabel(event.target.value)}
        />
      </Field>
      <Field label="API key" hint="Tested at once, then kept encrypted on the machine that runs Lookout.">
        <Input type="password" value={key} onChange={(event) => setKey(event.target.value.trim())} />
      </Field>
    </Dialog>
  );
}
