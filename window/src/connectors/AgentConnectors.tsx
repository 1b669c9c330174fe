/** Connectors, in an agent's profile. One that needs the user has one button at its end. */

import { ChevronRight, ClipboardPaste, Plus } from "lucide-react";
import type { RowProps } from "../agents/profile/props";
import type { ConnectorRow } from "../api/operations.gen";
import { attempt, Button, Callout, Card, Dialog, Loaded, openDialog, useStore, Words } from "../kit";
import { showPanel } from "../panel/state";
import { openAddForm } from "./AddDialog";
import { trust } from "./actions";
import { Exactly } from "./Exactly";
import { ofChat } from "./inChat";
import { askForKey } from "./Keys";
import { Line, takesBrowser } from "./Line";
import { openPaste } from "./PasteDialog";
import { isUntrusted, type Owner, officialOf, useConnector, useConnectors } from "./reading";
import { SignInButton } from "./SigningIn";

export function ConnectorsValue({ agent }: RowProps) {
  const found = useConnectors({ agent: agent.agent }).data;
  if (!found) return null;
  const waiting =
    found.attention > 0 && `${found.attention} ${found.attention === 1 ? "needs" : "need"} a look`;
  return [found.running && `${found.running} on`, waiting].filter(Boolean).join(" · ") || "None";
}

export function AgentConnectors({ agent }: RowProps) {
  const owner = { agent: agent.agent };
  const scope = { owner, name: agent.name };
  // Whether an account runs depends on the chat's model, and an agent's chat has no chip to say so.
  const known = useStore(ofChat);
  const inChat = known?.chat === agent.chat ? known.rows : undefined;
  const shown = (row: ConnectorRow) => (officialOf(row) && inChat?.find(({ key }) => key === row.key)) || row;
  return (
    <div className="stack">
      <div className="inline wrap">
        <Button size="sm" icon={Plus} onClick={() => openAddForm(scope)}>
          Add connector
        </Button>
        <Button size="sm" icon={ClipboardPaste} onClick={() => openPaste(scope)}>
          Paste a config
        </Button>
      </div>
      <Loaded answer={useConnectors(owner)} rows={1}>
        {({ connectors, error }) => (
          <>
            {error && (
              <Callout tone="danger">
                <Words text={error} />
              </Callout>
            )}
            {connectors.length ? (
              <Card>
                {connectors.map(shown).map((row) => (
                  <Line
                    key={row.key}
                    {...{ row, owner }}
                    chat={agent.chat}
                    brief
                    signsIn
                    onOpen={() => showPanel("profile", `connectors/${row.key}`)}
                  >
                    <Needs {...{ row, owner }} name={agent.name} machine={agent.machine} />
                    <ChevronRight className="row-icon" size={14} aria-hidden />
                  </Line>
                ))}
              </Card>
            ) : (
              <p className="muted">MCP servers whose tools it can call.</p>
            )}
          </>
        )}
      </Loaded>
    </div>
  );
}

interface Props {
  row: ConnectorRow;
  owner: Owner;
  name: string;
  machine: string;
}

function Needs({ row, owner, name, machine }: Props) {
  const button = (words: string, onClick: () => void) => (
    <Button size="sm" variant="primary" onClick={onClick}>
      {words}
    </Button>
  );
  if (isUntrusted(row))
    return button("Trust", () =>
      openDialog((close) => <TrustDialog {...{ row, owner, name, machine, close }} />),
    );
  if (takesBrowser(row)) return <SignInButton {...{ row, owner }} short />;
  const [secret] = row.missingSecrets;
  if (secret) return button("Add secret", () => askForKey(row, owner, { kind: "secret", name: secret }));
  return row.signIn === "key" && button("Add API key", () => askForKey(row, owner));
}

function TrustDialog({ row, owner, name, machine, close }: Props & { close(): void }) {
  const answer = useConnector(row.key, owner);
  const shown = answer.data;
  // The agent can write this file, so what is trusted is what the row showed, not what has loaded since.
  const same = shown?.fingerprint === row.fingerprint;
  const does = row.transport === "stdio" ? "run this, as you," : "connect to this";
  return (
    <Dialog
      title={`Trust ${row.name}?`}
      description={`It would ${does} on ${machine}, where ${name} runs.`}
      onClose={close}
      action="Trust"
      submit={{ run: () => attempt(trust(row, owner).then(close)) }}
      disabled={!same}
    >
      <Loaded answer={answer} rows={1}>
        {(connector) =>
          same ? (
            <Exactly {...connector} />
          ) : (
            <Callout tone="warning">It just changed. Close this, and look again.</Callout>
          )
        }
      </Loaded>
    </Dialog>
  );
}
