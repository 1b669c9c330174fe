/** What a connector is given: an API key, headers or variables, the secrets that it names, and its sign-in. */

import { useState } from "react";
import { call, useAction } from "../api";
import type { ConnectorCredentials, ConnectorDetail, ConnectorKey } from "../api/operations.gen";
import {
  attempt,
  Badge,
  Button,
  Card,
  confirm,
  Dialog,
  Field,
  Form,
  Group,
  Input,
  openDialog,
  Row,
  SecretInput,
  toast,
} from "../kit";
import { useMachineOf } from "./machine";
import { about, type Owner } from "./reading";

interface Props {
  connector: ConnectorDetail;
  owner: Owner;
}

export function Keys({ connector, owner, credentials }: Props & { credentials?: ConnectorCredentials }) {
  const remote = connector.transport === "http";
  const rows = (secret: boolean) =>
    connector.keys
      .filter((key) => (key.kind === "secret") === secret)
      .map((key) => <KeyRow key={key.name} {...{ connector, owner }} saved={key} />);
  async function signOut() {
    const { revoked } = await call("sign_out_connector", about(connector, owner));
    toast(`Signed out of ${connector.name}.`, {
      detail: revoked ? undefined : "The server revoked nothing.",
    });
  }
  return (
    <>
      {rows(true).length > 0 && (
        <Group title="Secrets" description="Its entry names these. Nothing is sent for one until you set it.">
          <Card>{rows(true)}</Card>
        </Group>
      )}
      <Group title={remote ? "Headers" : "Variables"}>
        <Card className="connector-keys">
          {credentials?.signIn && (
            <Row
              title={`Signed in at ${new URL(credentials.signIn.issuer).host}`}
              description={
                credentials.keyed
                  ? "Not used: its saved key stays in charge."
                  : credentials.signIn.scopes.join(", ")
              }
            >
              <Button onClick={() => attempt(signOut)}>Sign out</Button>
            </Row>
          )}
          {rows(false)}
          <div className="card-padded">
            <KeyForm {...{ connector, owner }} />
          </div>
        </Card>
      </Group>
    </>
  );
}

function KeyRow({ connector, owner, saved }: Props & { saved: ConnectorKey }) {
  const { kind, name, missing } = saved;
  async function remove() {
    const body = `${connector.name} reconnects without it.`;
    if (await confirm({ title: `Remove ${name}?`, body, action: "Remove", danger: true })) {
      await call("remove_connector_key", { ...about(connector, owner), kind, name });
    }
  }
  const verb = missing ? "Set" : "Replace";
  return (
    <Row
      title={
        <>
          {name}
          <Badge tone={missing ? "warning" : "neutral"}>{missing ? "Missing" : "Saved"}</Badge>
        </>
      }
    >
      <Button aria-label={`${verb} ${name}`} onClick={() => askForKey(connector, owner, saved)}>
        {verb}
      </Button>
      {!missing && (
        <Button variant="ghost" aria-label={`Remove ${name}`} onClick={() => attempt(remove)}>
          Remove
        </Button>
      )}
    </Row>
  );
}

type Named = Pick<ConnectorKey, "kind" | "name">;
type Listed = Pick<ConnectorDetail, "key" | "name" | "transport">;

export function askForKey(connector: Listed, owner: Owner, fixed?: Named): void {
  openDialog((close) => (
    <Dialog title={fixed ? `Set ${fixed.name}` : `Give ${connector.name} a key`} onClose={close}>
      <KeyForm {...{ connector, owner, fixed }} onSaved={close} />
    </Dialog>
  ));
}

function KeyForm({
  connector,
  owner,
  fixed,
  onSaved,
}: {
  connector: Listed;
  owner: Owner;
  fixed?: Named;
  onSaved?(): void;
}) {
  const remote = connector.transport === "http";
  const machine = useMachineOf(owner) ?? "this machine";
  /** Null while it goes in Authorization. */
  const [name, setName] = useState(remote ? null : "");
  const [value, setValue] = useState("");
  const save = useAction(async () => {
    const one = about(connector, owner);
    const kind = fixed?.kind ?? (remote ? "header" : "variable");
    await call("set_connector_key", { ...one, kind, name: fixed?.name ?? name ?? "Authorization", value });
    setValue("");
    setName(remote ? null : "");
    onSaved?.();
    attempt(call("test_connector", one));
  });
  const otherWay = (
    <Button variant="ghost" onClick={() => setName(name === null ? "" : null)}>
      {name === null ? "Send it in another header" : "Send it as a bearer token"}
    </Button>
  );
  return (
    <Form
      action={`Save on ${machine}`}
      submit={save}
      disabled={!value.trim() || (!fixed && name?.trim() === "")}
      aside={remote && !fixed && otherWay}
    >
      {!fixed && name !== null && (
        <Field label={remote ? "Header" : "Variable"}>
          <Input
            autoFocus={remote}
            value={name}
            placeholder={remote ? "X-Api-Key" : "API_KEY"}
            spellCheck={false}
            onChange={(event) => setName(event.target.value)}
          />
        </Field>
      )}
      <Field
        label={remote && !fixed ? "API key" : "Value"}
        hint={`It stays on ${machine}, and never shows again.`}
      >
        <SecretInput autoFocus={Boolean(onSaved)} value={value} onChange={setValue} />
      </Field>
    </Form>
  );
}
