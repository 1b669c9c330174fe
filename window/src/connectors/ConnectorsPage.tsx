/** Settings › Connectors: the list, one connector's page, or an official connector's, by the address. */

import { ChevronLeft, ClipboardPaste, Plug, Plus } from "lucide-react";
import { Suspense } from "react";
import { Link, useSearchParams } from "wouter";
import { call } from "../api";
import type { ConnectorList, ConnectorRow } from "../api/operations.gen";
import {
  attempt,
  Badge,
  Button,
  Callout,
  Card,
  Empty,
  Group,
  Loaded,
  Loading,
  SettingsPage,
  Switch,
  Words,
} from "../kit";
import { type Scope, ScopeMenu, useScope } from "../settings/ScopeMenu";
import { openAddForm } from "./AddDialog";
import { ConnectorPage } from "./ConnectorPage";
import { Line } from "./Line";
import { OFFICIAL } from "./official";
import { openPaste } from "./PasteDialog";
import { about, connectorsPath, type Owner, officialOf, useConnectors } from "./reading";

export function ConnectorsPage() {
  const scope = useScope();
  const [query] = useSearchParams();
  const key = query.get("connector");
  const official = OFFICIAL.find(({ name }) => name === query.get("official"));
  if (!key && !official) return <List scope={scope} />;
  return (
    <div className="connector-screen">
      <div className="connector-back">
        <Link href={connectorsPath(scope.owner)}>
          <ChevronLeft size={14} aria-hidden />
          <span className="truncate">Connectors · {scope.name}</span>
        </Link>
      </div>
      <Suspense fallback={<Loading />}>
        {official ? <official.Page /> : key && <ConnectorPage key={key} named={key} scope={scope} />}
      </Suspense>
    </div>
  );
}

function List({ scope }: { scope: Scope }) {
  const answer = useConnectors(scope.owner);
  return (
    <SettingsPage
      title="Connectors"
      description="MCP servers whose tools your chats can call."
      actions={<ScopeMenu page="connectors" />}
    >
      {OFFICIAL.length > 0 && <Tiles rows={answer.data?.connectors ?? []} owner={scope.owner} />}
      <div className="inline">
        <Button icon={Plus} onClick={() => openAddForm(scope)}>
          Add custom
        </Button>
        <Button icon={ClipboardPaste} onClick={() => openPaste(scope)}>
          Paste a config
        </Button>
      </div>
      <Loaded answer={answer}>{(found) => <Groups {...{ found, scope }} />}</Loaded>
    </SettingsPage>
  );
}

function Tiles({ rows, owner }: { rows: ConnectorRow[]; owner: Owner }) {
  return (
    <Group title="Official">
      <div className="connector-tiles">
        {OFFICIAL.map(({ name, label, description, icon: Icon }) => {
          const linked = rows.filter((row) => officialOf(row) === name).length;
          return (
            <Link key={name} className="card connector-tile" href={connectorsPath(owner, { official: name })}>
              <span className="inline">
                <Icon aria-hidden />
                <strong>{label}</strong>
                {linked > 0 && <Badge>{linked === 1 ? "1 account" : `${linked} accounts`}</Badge>}
              </span>
              <span className="row-description">{description}</span>
            </Link>
          );
        })}
      </div>
    </Group>
  );
}

function Groups({ found, scope: { owner, name } }: { found: ConnectorList; scope: Scope }) {
  const groups = new Map<string, ConnectorRow[]>();
  for (const row of found.connectors) {
    const title = row.owner ? `In ${name}` : row.origin === "plugin" ? `From ${row.source}` : "Yours";
    groups.set(title, [...(groups.get(title) ?? []), row]);
  }
  return (
    <>
      {found.error && (
        <Callout tone="danger">
          <Words text={found.error} />
        </Callout>
      )}
      {!groups.size && (
        <Card>
          <Empty icon={Plug} title="No connectors yet">
            Add a remote URL or a local command, or paste the config from a server's instructions.
          </Empty>
        </Card>
      )}
      {[...groups].map(([title, rows]) => (
        <Group key={title} title={title} description={rows[0]?.owner ? found.file : undefined}>
          <Card>
            {rows.map((row) => (
              <Line key={row.key} {...{ row, owner }}>
                <Switch
                  checked={row.on}
                  onChange={(on) => attempt(call("switch_connector", { ...about(row, owner), on }))}
                />
              </Line>
            ))}
          </Card>
        </Group>
      ))}
    </>
  );
}
