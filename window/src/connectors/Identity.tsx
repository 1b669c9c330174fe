/** What a connector's server learns of who calls, the key that proves it, and the connector's own client. */

import { Copy, RotateCw } from "lucide-react";
import { useState } from "react";
import { call, useAction, useSidebar } from "../api";
import type { ConnectorCredentials, ConnectorDetail } from "../api/operations.gen";
import {
  attempt,
  Button,
  Card,
  confirm,
  copy,
  Field,
  Fold,
  Form,
  Group,
  Input,
  MoreMenu,
  moment,
  Row,
  Select,
  toast,
} from "../kit";
import { about, type Owner } from "./reading";

interface Props {
  connector: ConnectorDetail;
  owner: Owner;
}

const SETTINGS = [
  { value: "off", label: "Off", means: "Calls name no agent, chat or machine." },
  { value: "on", label: "On", means: "Each call says which agent, chat, turn and machine it is from." },
  {
    value: "signed",
    label: "Signed",
    means: "Each call says who made it, signed so that the server can check.",
  },
] as const;

export function Identity({ connector, owner, credentials }: Props & { credentials?: ConnectorCredentials }) {
  const remote = connector.transport === "http";
  const agent = useSidebar().agents.find((each) => each.agent === (owner.agent ?? connector.owner));
  const client = credentials?.client;
  const alone = agent && connector.origin !== "agent" && connector.entry.auth ? agent.name : undefined;
  async function identify(identity: ConnectorDetail["identity"]) {
    await call("configure_connector", { ...about(connector, owner), identity });
    if (connector.runs) await call("test_connector", about(connector, owner));
  }
  return (
    <Group title="Identity">
      <Card className="connector-keys">
        <Row
          title="Caller identity"
          description={SETTINGS.find(({ value }) => value === connector.identity)?.means}
        >
          <Select
            value={connector.identity}
            options={SETTINGS.filter(({ value }) => remote || value !== "signed")}
            onChange={(identity) => attempt(identify(identity))}
          />
        </Row>
        {(connector.identity === "signed" || client) && (
          <KeyRow {...{ connector, owner }} held={credentials?.key} agent={agent?.name} />
        )}
        {remote && credentials && (
          <Fold
            title={alone ? `${alone}'s own client` : "Sign in as its own client, with no browser"}
            className="card-padded"
            open={Boolean(client) || connector.identity !== "off"}
          >
            <ClientForm
              key={`${client?.clientId} ${client?.scope}`}
              {...{ connector, owner, client }}
              alone={!!alone}
            />
          </Fold>
        )}
      </Card>
    </Group>
  );
}

async function copyKey({ connector, owner }: Props, form: "jwk" | "pem") {
  const key = await call("connector_public_key", about(connector, owner));
  if (await copy(key[form])) toast("Copied the public key.", { detail: "Register it with the server." });
}

/** `named` says whose key it is, where that is an agent's. */
export function CopyPublicKey({ named, ...props }: Props & { named?: boolean }) {
  const agent = useSidebar().agents.find((each) => named && each.agent === props.owner.agent);
  return (
    <Button size="sm" icon={Copy} onClick={() => attempt(copyKey(props, "jwk"))}>
      Copy public key{agent && ` for ${agent.name}`}
    </Button>
  );
}

function KeyRow({ held, agent, ...props }: Props & { held?: ConnectorCredentials["key"]; agent?: string }) {
  async function rotate() {
    const body = "The server refuses its calls until you register the new key there.";
    if (await confirm({ title: "Make a new key?", body, action: "Rotate", danger: true })) {
      await call("rotate_connector_key", about(props.connector, props.owner));
    }
  }
  const whose = agent ? `${agent}'s` : "For chats that no agent owns. An agent's is in its profile";
  return (
    <Row
      title="Key"
      description={`${whose}. ${held ? `Made ${moment(held.created)}, kid ${held.kid.slice(0, 8)}…` : ""}`}
    >
      <CopyPublicKey {...props} />
      <MoreMenu
        of="the key"
        items={[
          { label: "Copy as PEM", icon: Copy, onSelect: () => copyKey(props, "pem") },
          { label: "Rotate", icon: RotateCw, danger: true, disabled: !held, onSelect: rotate },
        ]}
      />
    </Row>
  );
}

function ClientForm({
  connector,
  owner,
  client,
  alone,
}: Props & { client?: ConnectorCredentials["client"]; alone: boolean }) {
  const [id, setId] = useState(client?.clientId ?? "");
  const [scope, setScope] = useState(client?.scope ?? "");
  const save = useAction(async (clientId: string | null) => {
    await call("save_connector_client", { ...about(connector, owner), clientId, scope, alone });
    attempt(call("test_connector", about(connector, owner)));
  });
  const remove = client && (!alone || client.agent) && (
    <Button variant="ghost" onClick={() => save.run(null)}>
      {alone ? "Use the shared client" : "Remove client"}
    </Button>
  );
  return (
    <Form
      action="Save client"
      submit={{ ...save, run: () => save.run(id) }}
      disabled={!id.trim()}
      aside={remove}
    >
      <Field label="Client ID" hint={client?.issuer && `Issuer: ${client.issuer}`}>
        <Input value={id} spellCheck={false} onChange={(event) => setId(event.target.value)} />
      </Field>
      <Field label="Scope">
        <Input value={scope} spellCheck={false} onChange={(event) => setScope(event.target.value)} />
      </Field>
    </Form>
  );
}
