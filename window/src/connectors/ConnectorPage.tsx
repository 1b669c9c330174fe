/** One connector: what it needs first, then how it connects, its tools, its keys and what it did. */

import { Link2, LogIn, Pencil, Trash2 } from "lucide-react";
import { useState } from "react";
import type { ViewProps } from "../agents/profile/props";
import { call, useAction, useCall } from "../api";
import type { ConnectorDetail } from "../api/operations.gen";
import {
  attempt,
  Button,
  Callout,
  Card,
  confirm,
  copy,
  Dialog,
  Group,
  Loaded,
  MoreMenu,
  moment,
  openDialog,
  Refusal,
  Row,
  SettingsPage,
  Switch,
  toast,
  Words,
} from "../kit";
import type { Scope } from "../settings/ScopeMenu";
import { navigate } from "../shell/routes";
import { Activity } from "./Activity";
import { AddressFields, addressOf, given } from "./AddressFields";
import { signIn, trust } from "./actions";
import { Exactly } from "./Exactly";
import { CopyPublicKey, Identity } from "./Identity";
import { Keys } from "./Keys";
import { takesBrowser } from "./Line";
import { useMachineOf } from "./machine";
import { about, connectorsPath, isUntrusted, type Owner, useConnector } from "./reading";
import { SignInButton, SigningIn } from "./SigningIn";
import { StateBadge, toneOf } from "./StateBadge";
import { Tools } from "./Tools";
import { Where } from "./Where";

interface Props {
  connector: ConnectorDetail;
  owner: Owner;
}

export function ConnectorPage({ named, scope: { owner } }: { named: string; scope: Scope }) {
  const onRemoved = () => navigate(connectorsPath(owner), { replace: true });
  return (
    <Loaded answer={useConnector(named, owner)}>
      {(connector) => <Page {...{ connector, owner, onRemoved }} />}
    </Loaded>
  );
}

/** The same page in an agent's profile. */
export function AgentConnector({ agent, item, back }: ViewProps) {
  const owner = { agent: agent.agent };
  return (
    <Loaded answer={useConnector(item, owner)}>
      {(connector) => <Page {...{ connector, owner }} onRemoved={back} />}
    </Loaded>
  );
}

function Page({ connector, owner, onRemoved }: Props & { onRemoved(): void }) {
  const both = { connector, owner };
  const usable = !isUntrusted(connector) && connector.state !== "invalid";
  const server = usable && connector.transport !== "built_in";
  const credentials = useCall("connector_credentials", server ? about(connector, owner) : null, {
    refreshOn: ["connectors", "connector_sign_ins"],
  }).data;
  // The path of an agent's folder says nothing that a person can read.
  const file = connector.origin === "agent" ? "From .lookout/mcp.json in the agent's folder" : connector.file;
  const source = file ?? (connector.source && `From ${connector.source}`);
  return (
    <SettingsPage
      title={connector.name}
      description={source}
      actions={<Actions {...both} onRemoved={onRemoved} />}
    >
      {isUntrusted(connector) ? <Trust {...both} /> : <Attention {...both} />}
      {usable && <Connection {...both} />}
      {usable && !connector.owner && <Where {...both} />}
      {usable && <Tools {...both} />}
      {server && <Keys {...both} credentials={credentials} />}
      {server && <Identity {...both} credentials={credentials} />}
      {usable && <Activity of={connector.key} owner={owner} />}
    </SettingsPage>
  );
}

function Actions({ connector, owner, onRemoved }: Props & { onRemoved(): void }) {
  const one = about(connector, owner);
  async function remove() {
    const file = connector.file ? " Its entry leaves .lookout/mcp.json." : "";
    const body = `Its keys and its sign-in are forgotten.${file}`;
    if (!(await confirm({ title: `Remove ${connector.name}?`, body, action: "Remove", danger: true })))
      return;
    await call("remove_connector", one);
    onRemoved();
  }
  async function copyLink() {
    if (await copy((await call("connector_link", one)).link))
      toast("Copied a link with no credential in it.");
  }
  const signsIn = connector.transport === "http" && !isUntrusted(connector) && !connector.entry.auth;
  const edit = () => openDialog((close) => <EditDialog {...{ connector, owner, close }} />);
  return (
    <>
      <Switch
        aria-label={connector.name}
        checked={connector.on}
        onChange={(on) => attempt(call("switch_connector", { ...one, on }))}
      />
      {connector.transport !== "built_in" && (
        <MoreMenu
          of={connector.name}
          items={[
            connector.editable && !isUntrusted(connector) && { label: "Edit", icon: Pencil, onSelect: edit },
            signsIn && {
              label: "Sign in with a browser",
              icon: LogIn,
              onSelect: () => signIn(connector, owner),
            },
            { label: "Copy install link", icon: Link2, onSelect: copyLink },
            "separator",
            connector.editable && { label: "Remove", icon: Trash2, danger: true, onSelect: remove },
          ]}
        />
      )}
    </>
  );
}

function Trust({ connector, owner }: Props) {
  const machine = useMachineOf(owner) ?? "this machine";
  const does =
    connector.transport === "stdio" ? `run this on ${machine}, as you` : "send your chats' calls here";
  const why =
    connector.trust === "changed" ? "Its entry changed since you trusted it." : "It comes from a file.";
  return (
    <Group
      title={connector.trust === "changed" ? "Changed" : "Needs trust"}
      description={`${why} It would ${does}:`}
    >
      <Card padded className="stack">
        <Exactly {...connector} />
        <Flags connector={connector} />
        <div>
          <Button variant="primary" onClick={() => attempt(trust(connector, owner))}>
            Trust on {machine}
          </Button>
        </div>
      </Card>
    </Group>
  );
}

function Flags({ connector }: { connector: ConnectorDetail }) {
  return connector.flags.map((flag) => (
    <Callout key={flag} tone="warning">
      <Words text={flag} />
    </Callout>
  ));
}

function Attention({ connector, owner }: Props) {
  const refused = !owner.agent && connector.refusedAgent ? { agent: connector.refusedAgent } : owner;
  return (
    <div className="stack connector-attention">
      {connector.message && (
        <Callout tone={toneOf(connector)}>
          <div className="stack">
            <p className="connector-words">
              <Words text={connector.message} />
            </p>
            {takesBrowser(connector) && <SignInButton row={connector} owner={owner} />}
            {connector.signIn === "client" && <CopyPublicKey connector={connector} owner={refused} named />}
          </div>
        </Callout>
      )}
      <SigningIn row={connector} owner={owner} />
      <Flags connector={connector} />
    </div>
  );
}

function Connection({ connector, owner }: Props) {
  const test = useAction(() => call("test_connector", about(connector, owner)));
  const { server, checked, address } = connector;
  return (
    <Group title="Connection">
      <Card>
        <Row
          title={
            <span role="status">
              <StateBadge row={connector} />
            </span>
          }
          description={[server, checked && `Checked ${moment(checked)}`].filter(Boolean).join(" · ")}
        >
          <Button busy={test.busy} onClick={() => test.run()}>
            Test connection
          </Button>
        </Row>
        {address && (
          <div className="card-padded">
            <Exactly entry={{ ...connector.entry, identity: "off", auth: null }} address={address} />
          </div>
        )}
      </Card>
      <Refusal error={test.error} />
    </Group>
  );
}

function EditDialog({ connector, owner, close }: Props & { close(): void }) {
  const [address, setAddress] = useState(addressOf(connector.entry));
  const save = useAction(() =>
    call("configure_connector", { ...about(connector, owner), ...given(address) }).then(close),
  );
  return (
    <Dialog
      title={`Edit ${connector.name}`}
      description="With another URL or command, it starts with no key and no sign-in."
      onClose={close}
      action="Save"
      submit={save}
      disabled={!given(address)}
    >
      <AddressFields address={address} onChange={setAddress} />
    </Dialog>
  );
}
