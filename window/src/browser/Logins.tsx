/** An agent's site logins, in its profile. */

import { Plus, Replace, TextCursorInput, Trash2 } from "lucide-react";
import { useState } from "react";
import type { RowProps } from "../agents/profile/props";
import { call, useAction, useCall } from "../api";
import type { Login } from "../api/operations.gen";
import {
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
} from "../kit";

const useLogins = (agent: string) => useCall("logins", { agent }, { refreshOn: ["logins"] });
const siteOf = (login: Login) => login.origin.replace("https://", "");

export function LoginsValue({ agent }: RowProps) {
  const logins = useLogins(agent.agent).data?.logins;
  return logins && (logins.length || "None");
}

export function Logins({ agent: { agent } }: RowProps) {
  const edit = (login?: Login) => openDialog((close) => <LoginDialog {...{ agent, login, close }} />);
  async function remove(login: Login) {
    const title = `Remove the login for ${siteOf(login)}?`;
    const body = "Its browser may still be signed in there.";
    if (await confirm({ title, body, action: "Remove", danger: true })) {
      await call("remove_login", { login: login.login });
    }
  }
  return (
    <div className="stack">
      <div>
        <Button size="sm" icon={Plus} onClick={() => edit()}>
          Add login
        </Button>
      </div>
      <Loaded answer={useLogins(agent)} rows={1}>
        {({ logins }) =>
          logins.length ? (
            <Card>
              {logins.map((login) => (
                <Row key={login.login} title={siteOf(login)} description={login.username}>
                  {login.autoFill && <Badge>Auto fill</Badge>}
                  <MoreMenu
                    of={siteOf(login)}
                    items={[
                      {
                        label: "Auto fill",
                        icon: TextCursorInput,
                        checked: login.autoFill,
                        onSelect: () =>
                          call("set_auto_fill", { login: login.login, autoFill: !login.autoFill }),
                      },
                      { label: "Replace", icon: Replace, onSelect: () => edit(login) },
                      { label: "Remove", icon: Trash2, danger: true, onSelect: () => remove(login) },
                    ]}
                  />
                </Row>
              ))}
            </Card>
          ) : (
            <p className="muted">Passwords that its browser types for it, on one exact site each.</p>
          )
        }
      </Loaded>
    </div>
  );
}

function LoginDialog({ agent, login, close }: { agent: string; login?: Login; close(): void }) {
  const [site, setSite] = useState(login?.origin ?? "");
  const [username, setUsername] = useState(login?.username ?? "");
  const [password, setPassword] = useState("");
  const save = useAction(() => call("save_login", { agent, site, username, password }).then(close));
  return (
    <Dialog
      title={login ? `Replace the password for ${siteOf(login)}` : "Add login"}
      description={login?.username ?? "It fills only on this exact address, and the agent never reads it."}
      size="sm"
      onClose={close}
      action="Save"
      submit={save}
      disabled={!site.trim() || !password}
    >
      {!login && (
        <>
          <Field label="Site">
            <Input
              autoFocus
              value={site}
              placeholder="https://example.org"
              onChange={(e) => setSite(e.target.value)}
            />
          </Field>
          <Field label="Username">
            <Input value={username} autoComplete="username" onChange={(e) => setUsername(e.target.value)} />
          </Field>
        </>
      )}
      <Field label="Password">
        <Input
          type="password"
          autoFocus={Boolean(login)}
          value={password}
          autoComplete="current-password"
          onChange={(event) => setPassword(event.target.value)}
        />
      </Field>
    </Dialog>
  );
}
