/** An agent's secrets, by name. A value goes to the host and is never read back. */

import { KeyRound, Plus, Replace, Trash2 } from "lucide-react";
import { useState } from "react";
import type { RowProps } from "../agents/profile/props";
import { call, useAction, useCall } from "../api";
import type { NoticeEntry } from "../api/operations.gen";
import { useChat } from "../chats/context";
import { RuntimeMail } from "../gmail/Training";
import {
  attempt,
  Badge,
  Button,
  Card,
  confirm,
  Dialog,
  Field,
  Input,
  Loaded,
  MoreMenu,
  openDialog,
  Row,
  SecretInput,
  Switch,
} from "../kit";

const useSecrets = (agent: string | null) =>
  useCall("secrets", agent ? { agent } : null, { refreshOn: ["secrets"] });

export function SecretsValue({ agent }: RowProps) {
  const secrets = useSecrets(agent.agent).data?.secrets;
  if (!secrets) return null;
  const missing = secrets.filter((each) => each.missing).length;
  return secrets.length ? `${secrets.length}${missing ? ` · ${missing} missing` : ""}` : "None";
}

export function Secrets({ agent: { agent } }: RowProps) {
  async function remove(name: string) {
    const body = "Its commands will no longer have it.";
    if (await confirm({ title: `Remove ${name}?`, body, action: "Remove", danger: true })) {
      await call("remove_secret", { agent, name });
    }
  }
  return (
    <div className="stack">
      <div>
        <Button size="sm" icon={Plus} onClick={() => askForSecret(agent)}>
          Add secret
        </Button>
      </div>
      <Loaded answer={useSecrets(agent)} rows={1}>
        {({ secrets, runtimes }) =>
          secrets.length ? (
            <Card>
              {secrets.map(({ name, missing }) => (
                <Row key={name} title={name}>
                  {missing && <Badge tone="warning">Missing</Badge>}
                  <MoreMenu
                    of={name}
                    items={[
                      { label: "Replace", icon: Replace, onSelect: () => askForSecret(agent, name) },
                      { label: "Remove", icon: Trash2, danger: true, onSelect: () => remove(name) },
                    ]}
                  />
                </Row>
              ))}
              <Row
                title="Give them to external runtimes"
                description="A runtime such as Claude Code runs its own commands, so its model can read the values."
              >
                <Switch
                  checked={runtimes}
                  onChange={(on) => attempt(call("set_runtime_secrets", { agent, on }))}
                />
              </Row>
            </Card>
          ) : (
            <p className="muted">
              Keys and tokens that its commands get as variables, and that it never reads.
            </p>
          )
        }
      </Loaded>
      <RuntimeMail agent={agent} />
    </div>
  );
}

/** The row in its chat when it asks for one. */
export function SecretWanted({ notice }: { notice: NoticeEntry }) {
  const { agent } = useChat();
  const name = String(notice.data.name);
  const secret = useSecrets(agent).data?.secrets.find((each) => each.name === name);
  return (
    <Card>
      <Row icon={KeyRound} title={`Needs the secret ${name}`} description={String(notice.data.why)}>
        {agent && secret?.asked ? (
          <Button size="sm" variant="primary" onClick={() => askForSecret(agent, name)}>
            Add secret
          </Button>
        ) : (
          secret && <Badge tone="success">Added</Badge>
        )}
      </Row>
    </Card>
  );
}

function askForSecret(agent: string, fixed?: string) {
  openDialog((close) => <SecretDialog {...{ agent, fixed, close }} />);
}

function SecretDialog({ agent, fixed, close }: { agent: string; fixed?: string; close(): void }) {
  const [name, setName] = useState(fixed ?? "");
  const [value, setValue] = useState("");
  const save = useAction(() => call("set_secret", { agent, name, value }).then(close));
  return (
    <Dialog
      title={fixed ? `Set ${fixed}` : "Add secret"}
      description="Only this agent's commands get it. It is never shown again, and reads [secret:NAME] in output."
      size="sm"
      onClose={close}
      action="Save"
      submit={save}
      disabled={!name.trim() || !value}
    >
      {!fixed && (
        <Field label="Name">
          <Input
            autoFocus
            value={name}
            placeholder="GITHUB_TOKEN"
            spellCheck={false}
            onChange={(e) => setName(e.target.value)}
          />
        </Field>
      )}
      <Field label="Value">
        <SecretInput autoFocus={Boolean(fixed)} value={value} onChange={setValue} />
      </Field>
    </Dialog>
  );
}
