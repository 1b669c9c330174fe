/** Search and commands, in one field. */

import { CloudOff, Search, SearchX, X } from "lucide-react";
import { Fragment, useEffect, useState } from "react";
import { flushSync } from "react-dom";
import { useSidebar } from "../api";
import {
  attempt,
  Button,
  Callout,
  Empty,
  Kbd,
  Loading,
  Modal,
  openDialog,
  type Problem,
  problemOf,
  Refusal,
  Tabs,
  useListbox,
} from "../kit";
import { SHORTCUTS, useShortcut } from "../shell/shortcuts";
import type { Result, Scope } from "./scope";
import { SCOPES } from "./scopes";
import "./palette.css";

const PAUSE = 120;
const LONGEST_QUERY = 500;

export function openPalette(): void {
  openDialog((close) => <Palette close={close} />);
}

function Palette({ close }: { close(): void }) {
  const [typed, setTyped] = useState("");
  const [place, setPlace] = useState(0);
  const scope = SCOPES.at(place % SCOPES.length) as Scope;
  const query = typed.trim();
  const { results, waiting, error, note, more } = useResults(scope, query);
  const pick = ({ onSelect }: Result) => {
    if (!onSelect) return more();
    flushSync(close);
    // After the palette has given the focus back, so that what opens next can take it.
    setTimeout(() => attempt(onSelect));
  };
  const listbox = useListbox(results, pick, `${scope.label} ${query}`);
  useShortcut("search", close, { inDialog: true });
  useShortcut("nextScope", () => setPlace(place + 1), { inDialog: true });
  useShortcut("previousScope", () => setPlace(place - 1), { inDialog: true });
  const tabs = SCOPES.map(({ label }) => ({ value: label, label }));
  const keys = (
    <span className="palette-keys" aria-hidden>
      <Kbd keys={SHORTCUTS.previousScope.keys} /> <Kbd keys={SHORTCUTS.nextScope.keys} />
    </span>
  );
  return (
    <Modal title="Search" className="palette" onClose={close}>
      <div className="palette-field">
        <Search size={18} aria-hidden />
        <input
          {...listbox.input}
          autoFocus
          aria-label="Search"
          placeholder={scope.placeholder}
          maxLength={LONGEST_QUERY}
          value={typed}
          onChange={(event) => setTyped(event.target.value)}
        />
        <Button
          icon={X}
          variant="ghost"
          className="button-icon palette-close"
          aria-label="Close"
          onClick={close}
        />
      </div>
      <Tabs
        label="Scope"
        tabs={tabs}
        actions={keys}
        value={scope.label}
        onChange={(label) => setPlace(tabs.findIndex((tab) => tab.value === label))}
      >
        {/* biome-ignore lint/a11y/useAriaPropsSupportedByRole: the role comes with the spread */}
        <div className="palette-results" aria-label="Results" {...listbox.list}>
          {results.map((result, at) => (
            <Fragment key={result.id}>
              {result.group !== results[at - 1]?.group && (
                <div className="menu-heading" aria-hidden>
                  {result.group}
                </div>
              )}
              <div className="menu-item" {...listbox.option(result, at)}>
                <Line result={result} query={query} />
              </div>
            </Fragment>
          ))}
          {!results.length && waiting && <Loading rows={3} />}
          {!results.length && !waiting && !error && (
            <Empty icon={SearchX} title={query ? `Nothing matches “${query}”` : "Nothing here yet"}>
              {query && "Try fewer words, or the start of one."}
            </Empty>
          )}
        </div>
        {note && (
          <div role="status">
            <Callout icon={CloudOff}>{note}</Callout>
          </div>
        )}
        <Refusal error={error} />
      </Tabs>
    </Modal>
  );
}

function useResults(scope: Scope, query: string) {
  useSidebar();
  const [got, setGot] = useState<{
    scope: Scope;
    query: string;
    results: Result[];
    error?: Problem;
    note?: string;
  }>();
  const [paged, setPaged] = useState<{ scope: Scope; query: string; pages: number }>();
  const pages = paged?.scope === scope && paged.query === query ? paged.pages : 1;
  const more = () => setPaged({ scope, query, pages: pages + 1 });
  useEffect(() => {
    let wanted = true;
    let note: string | undefined;
    const noted = (leftOut: string) => {
      note = leftOut;
    };
    const timer = setTimeout(
      () =>
        scope.ask?.(query, pages, noted).then(
          (results) => wanted && setGot({ scope, query, results, note }),
          (error) => wanted && setGot({ scope, query, results: [], error: problemOf(error) }),
        ),
      PAUSE,
    );
    return () => {
      wanted = false;
      clearTimeout(timer);
    };
  }, [scope, query, pages]);
  const known = scope.known?.(query) ?? [];
  const answer = got?.scope === scope && got.query === query ? got : undefined;
  const asked = answer?.results.filter((result) => !known.some(({ id }) => id === result.id)) ?? [];
  return {
    results: [...known, ...asked],
    waiting: !!scope.ask && !answer,
    error: answer?.error,
    note: answer?.note,
    more,
  };
}

function Line({ result, query }: { result: Result; query: string }) {
  return (
    <>
      {result.leading ?? (result.icon && <result.icon size={18} aria-hidden />)}
      <span className="palette-label truncate">{result.label}</span>
      <span className="palette-detail truncate">{result.detail && marked(result.detail, query)}</span>
      {result.hint && <span className="menu-hint">{result.hint}</span>}
      {result.keys && <Kbd keys={result.keys} />}
    </>
  );
}

const LEAD = 24;

/** The text from shortly before its first match, so that the match is in sight, with each match marked. */
function marked(text: string, query: string) {
  const words = query.match(/[\p{L}\p{N}_]+/gu);
  if (!words) return text;
  const pattern = new RegExp(`(${words.join("|")})`, "iu");
  const from = text.lastIndexOf(" ", text.search(pattern) - LEAD) + 1;
  const pieces = (from ? `…${text.slice(from)}` : text).split(pattern);
  // biome-ignore lint/suspicious/noArrayIndexKey: the pieces of one string never change places
  return pieces.map((piece, at) => (at % 2 ? <mark key={at}>{piece}</mark> : piece));
}
