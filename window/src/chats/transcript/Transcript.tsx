/** The chat's rows, in a list that draws only what is near the screen and loads what is earlier on the way up. */

import { ArrowDown, ArrowUp } from "lucide-react";
import { type ReactNode, useEffect, useEffectEvent, useLayoutEffect, useMemo, useRef, useState } from "react";
import { Virtualizer, type VirtualizerHandle } from "virtua";
import { AgentFace, useAgent, useChat } from "../context";
import { agentLayout, projectLayout, type Row } from "../log/rows";
import { type Entry, isGoing } from "../log/stream";
import { turnsOf } from "../log/turns";
import { type Opened, OpenedContext } from "../steps/opened";
import { RowView } from "./RowView";
import { useBottom } from "./useBottom";
import { useReading } from "./useReading";
import { Working } from "./Working";
import "./transcript.css";

const NEAR_TOP = 800;

interface Props {
  entries: Entry[];
  /** Asks for the entries before the first, back to `seq` if one is given. */
  loadEarlier(seq?: number): void;
  /** The entry to open at. */
  at?: number;
  /** Changes when the user sends a message, which brings the list back to its end. */
  sent: number;
  /** Shown while nothing has been said. */
  empty?: ReactNode;
}

export function Transcript({ entries, loadEarlier, at, sent, empty }: Props) {
  const [chat, agent] = [useChat(), useAgent()];
  const [going, folds, showWork] = [isGoing(chat), Boolean(agent), Boolean(agent?.showWork)];
  const { rows, current } = useMemo(() => {
    const turns = turnsOf(entries);
    return folds ? agentLayout(turns, going, showWork) : projectLayout(turns, going);
  }, [entries, going, folds, showWork]);

  const scroller = useRef<HTMLDivElement>(null);
  const list = useRef<VirtualizerHandle>(null);
  const { away, stick, letGo } = useBottom(scroller, !at);
  const opened = useOpenedRows(letGo);
  const first = entries[0]?.seq ?? 1;
  const shift = useChanged(first);

  const fill = () => {
    if (first > 1 && (scroller.current?.scrollTop ?? 0) < NEAR_TOP) loadEarlier();
  };
  const fillLater = useEffectEvent(fill);
  useEffect(() => {
    const timer = first > 1 ? setTimeout(() => fillLater(), 250) : undefined;
    return () => clearTimeout(timer);
  }, [first]);
  useEffect(() => {
    if (sent) stick();
  }, [sent, stick]);

  const [target, setTarget] = useState(at);
  useEffect(() => setTarget(at), [at]);
  useEffect(() => {
    if (target === undefined) return;
    letGo();
    if (first > Math.max(target, 1)) return loadEarlier(target);
    const index = rowAt(rows, target);
    list.current?.scrollToIndex(index < 0 ? rows.length - 1 : index, { align: "start", offset: -72 });
    setTarget(undefined);
  }, [target, first, rows, loadEarlier, letGo]);

  const unseen = useReading(chat, entries);
  const [seenLine, setSeenLine] = useState<number>();
  const line = folds && unseen ? rows.find((row) => isTheirs(row) && row.seq > unseen.after) : undefined;
  const hasLine = unseen && line && line.seq <= unseen.upTo;
  const lineLoaded = hasLine && first <= unseen.after + 1;
  const lineIsAbove = useSettled() && hasLine && seenLine !== unseen.after;
  const arrived = useArrivals(rows, away);
  const found = at && first <= at ? rows[rowAt(rows, at)] : undefined;

  return (
    <OpenedContext value={opened}>
      <div className="transcript" data-style={folds ? "messages" : "steps"}>
        {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls by keyboard */}
        <section ref={scroller} className="transcript-scroll" tabIndex={0} aria-label="Conversation">
          <Virtualizer ref={list} data={rows} shift={shift} bufferSize={600} onScroll={fill}>
            {(row) => (
              <div key={row.key} className="chat-column" data-found={row === found || undefined}>
                {lineLoaded && row === line && <NewLine onSeen={() => setSeenLine(unseen.after)} />}
                <RowView row={row} />
              </div>
            )}
          </Virtualizer>
          <div className="chat-column transcript-end">
            {going ? <Working steps={current} /> : chat.turn === 0 && empty}
          </div>
        </section>
        {lineIsAbove ? (
          <button
            type="button"
            className="jump"
            onClick={() => setTarget(lineLoaded ? line.seq : unseen.after + 1)}
          >
            New <ArrowUp size={14} />
          </button>
        ) : (
          away && (
            <button
              type="button"
              className="jump"
              aria-label={arrived ? undefined : "Go to the end"}
              onClick={stick}
            >
              {going && <AgentFace size={20} />}
              {arrived > 0 && `${arrived} new`}
              <ArrowDown size={14} />
            </button>
          )
        )}
      </div>
    </OpenedContext>
  );
}

/** A search finds what was said, so that is preferred to the thought or the calls of the same entry. */
function rowAt(rows: Row[], seq: number): number {
  const said = rows.findIndex((row) => row.seq === seq && isTheirs(row));
  return said < 0 ? rows.findIndex((row) => row.seq >= seq) : said;
}

function isTheirs(row: Row): boolean {
  if (row.kind !== "item") return false;
  return row.item.kind === "said" || (row.item.kind === "message" && row.item.entry.sender.kind !== "user");
}

function useOpenedRows(beforeChange: () => void): Opened {
  const [state, setState] = useState<Opened["state"]>(new Map());
  return useMemo(() => {
    const set = (changes: Record<string, boolean>) => {
      beforeChange();
      setState((before) => new Map([...before, ...Object.entries(changes)]));
    };
    return { state, set };
  }, [state, beforeChange]);
}

/** True in the one render in which `value` is new. */
function useChanged(value: number): boolean {
  const before = useRef(value);
  useLayoutEffect(() => {
    before.current = value;
  });
  return before.current !== value;
}

/** False while the list first finds its place. */
function useSettled(): boolean {
  const [settled, setSettled] = useState(false);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(true), 500);
    return () => clearTimeout(timer);
  }, []);
  return settled;
}

/** How many messages came since the reader left the end. */
function useArrivals(rows: Row[], away: boolean): number {
  const newest = rows.at(-1)?.seq ?? 0;
  const [seen, setSeen] = useState(newest);
  if (!away && seen !== newest) setSeen(newest);
  return away ? rows.filter((row) => row.seq > seen && isTheirs(row)).length : 0;
}

function NewLine({ onSeen }: { onSeen(): void }) {
  const line = useRef<HTMLDivElement>(null);
  const seen = useEffectEvent(onSeen);
  useEffect(() => {
    // It must stay a moment: the list passes over it on the way to its end.
    let timer: ReturnType<typeof setTimeout> | undefined;
    const watcher = new IntersectionObserver((changes) => {
      clearTimeout(timer);
      if (changes.at(-1)?.isIntersecting) timer = setTimeout(() => seen(), 250);
    });
    if (line.current) watcher.observe(line.current);
    return () => {
      clearTimeout(timer);
      watcher.disconnect();
    };
  }, []);
  return (
    <div ref={line} className="new-line">
      New
    </div>
  );
}
