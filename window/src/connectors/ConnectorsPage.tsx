/** Settings › Connectors: the list, one connector's page, or an official connector's, by the address. */

import { ChevronLeft, ChevronRight, ClipboardPaste, Plug, Plus } from "lucide-react";
import { Suspense, use } from "react";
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
  PageExtras,
  Row,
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
  const extras = use(PageExtras);
  if (!key && !official) return <List scope={scope} />;
  const back = (
    <Link className="back" href={connectorsPath(scope.owner)}>
      <ChevronLeft size={14} aria-hidden />
      <span className="truncate">Connectors · {scope.name}</span>
    </Link>
  );
  return (
    <PageExtras value={{ ...extras, back }}>
      <Suspense fallback={<Loading />}>
        {official ? <official.Page /> : key && <ConnectorPage key={key} named={key} scope={scope} />}
      </Suspense>
    </PageExtras>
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
              <Row
                icon={Icon}
                title={
                  <>
                    {label}
                    {linked > 0 && <Badge>{linked === 1 ? "1 account" : `${linked} accounts`}</Badge>}
                  </>
                }
                description={description}
              >
                <ChevronRight className="row-icon" size={14} aria-hidden />
              </Row>
            </Link>
          );
        })}
      </div>
    </Group>
  );
}

function Groups({ found, scope }: { found: ConnectorList; scope: Scope }) {
  const { owner, name } = scope;
  const own = owner.project || owner.agent ? `In ${name}` : "Yours";
  const groups = new Map<string, ConnectorRow[]>([[own, []]]);
  const adding = (
    <>
      <Button icon={ClipboardPaste} onClick={() => openPaste(scope)}>
        Paste a config
      </Button>
      <Button icon={Plus} onClick={() => openAddForm(scope)}>
        Add custom
      </Button>
    </>
  );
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

      {[...groups].map(([title, rows]) => (
        <Group key={title} title={title} actions={title === own && adding}>
          <Card>
            {!rows.length && (
              <Empty
                icon={Plug}
                title={own === "Yours" ? "No connectors yet" : `No connectors in ${name} yet`}
              >
                Add a remote URL or a local command, or paste the config from a server's instructions.
              </Empty>
            )}
            {rows.map((row) => (
              <Line key={row.key} {...{ row, owner }}>
                <Switch
                  checked={row.on}
                  onChange={(on) => attempt(call("switch_connector", { ...about(row, owner), on }))}
                />
              </Line>
            ))}
          </Card>
          {rows[0]?.owner && <p className="field-hint connector-words">Kept in {found.file}</p>}
        </Group>
      ))}
    </>
  );
}
