/** Paste a config: the host reads it, and the user checks what it found before anything is added. */

import { useState } from "react";
import { call, useAction } from "../api";
import type { ConnectorDraft } from "../api/operations.gen";
import { Badge, Card, Dialog, Field, Input, openDialog, Row, Switch, Textarea, toast, Words } from "../kit";
import type { Scope } from "../settings/ScopeMenu";
import { EVERYWHERE, openAddForm, useApplies } from "./AddDialog";
import { Exactly } from "./Exactly";

const EXAMPLE = `{
  "mcpServers": {
    "docs": { "url": "https://mcp.example.com/mcp" }
  }
}`;

export function openPaste(scope: Scope): void {
  openDialog((close) => <PasteDialog {...{ scope, close }} />);
}

function PasteDialog({ scope, close }: { scope: Scope; close(): void }) {
  const [config, setConfig] = useState("");
  const [id, setId] = useState("");
  const [drafts, setDrafts] = useState<ConnectorDraft[] | null>(null);
  const [only, setOnly] = useState<string[]>([]);
  const applies = useApplies(scope);
  const pasted = { ...applies.owner, config, id: id.trim() || undefined };
  async function review() {
    const { connectors, link } = await call("preview_connectors", pasted);
    if (link) {
      close();
      return openAddForm(EVERYWHERE, connectors[0]);
    }
    setDrafts(connectors);
    setOnly(connectors.filter((each) => !each.error && !each.replaces).map((each) => each.id));
  }
  async function add() {
    const replace = drafts?.some((each) => each.replaces && only.includes(each.id));
    const { connectors, skipped } = await call("add_connectors", { ...pasted, only, replace });
    close();
    const detail = skipped.map(({ id, error }) => `${id}: ${error}`).join(" ") || undefined;
    toast(`Added ${connectors.map((each) => each.name).join(", ")}.`, { detail });
  }
  const next = useAction(drafts ? add : review);
  return (
    <Dialog
      title="Paste a config"
      action={drafts ? applies.action : "Review"}
      submit={next}
      disabled={drafts ? !only.length : !config.trim()}
      onBack={drafts && (() => setDrafts(null))}
      onClose={close}
    >
      {drafts?.map((draft) => (
        <Draft
          key={draft.id}
          draft={draft}
          picked={only.includes(draft.id)}
          onPick={(on) => setOnly(on ? [...only, draft.id] : only.filter((id) => id !== draft.id))}
        />
      )) ?? (
        <>
          <Field
            label="Config"
            hint="A whole mcpServers map, one server's settings, a URL or an install link."
          >
            <Textarea
              autoFocus
              className="mono"
              rows={10}
              value={config}
              placeholder={EXAMPLE}
              spellCheck={false}
              onChange={(event) => setConfig(event.target.value)}
            />
          </Field>
          <Field label="ID" hint="Optional, for one server. It names the tools, so it can't change later.">
            <Input
              value={id}
              maxLength={64}
              spellCheck={false}
              autoCapitalize="off"
              onChange={(event) => setId(event.target.value)}
            />
          </Field>
          {applies.field}
        </>
      )}
    </Dialog>
  );
}

function Draft({
  draft,
  picked,
  onPick,
}: {
  draft: ConnectorDraft;
  picked: boolean;
  onPick(on: boolean): void;
}) {
  const { id, entry, error, replaces, secrets, missingSecrets } = draft;
  const words = [entry.command, ...(entry.args ?? [])].map((each) =>
    /\s/.test(each ?? "") ? `'${each}'` : each,
  );
  const notes = [
    ...draft.notes,
    secrets.length > 0 && `Its credentials go to the vault, as ${secrets.join(", ")}.`,
    missingSecrets.length > 0 && `Once it is added, set ${missingSecrets.join(", ")} on its page.`,
  ].filter((note) => note !== false);
  const badge = error ? (
    <Badge tone="danger">Can't be added</Badge>
  ) : (
    replaces && <Badge tone="warning">Replaces one</Badge>
  );
  return (
    <Card className="connector-draft">
      <Row
        title={
          <>
            {id}
            {badge}
          </>
        }
        description={error && <Words text={error} />}
      >
        {!error && <Switch checked={picked} onChange={onPick} />}
      </Row>
      {!error && (
        <div className="card-padded stack">
          <Exactly entry={entry} address={entry.url ?? words.join(" ")} />
          {notes.map((note) => (
            <p key={note} className="row-description">
              <Words text={note} />
            </p>
          ))}
        </div>
      )}
    </Card>
  );
}
