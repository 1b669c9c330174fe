/** What the reader hasn't seen: the New line, and the button that leads to it or to the end. */

import { ArrowDown, ArrowUp } from "lucide-react";
import { useEffect, useEffectEvent, useRef, useState } from "react";
import { AgentFace, useAgent, useChat } from "../context";
import type { Row } from "../log/rows";
import { type Entry, isGoing } from "../log/stream";
import { useReading } from "./useReading";

export function isTheirs(row: Row): boolean {
  if (row.kind !== "item") return row.kind === "own" && Boolean(row.own.speaks);
  return row.item.kind === "said" || (row.item.kind === "message" && row.item.entry.sender.kind !== "user");
}

interface News {
  /** The row that the line stands over; unset while that is earlier than what is loaded. */
  row?: Row;
  /** Where the line is, until it has been on screen. */
  pending?: number;
  onSeen(): void;
}

export function useNews(entries: Entry[], rows: Row[]): News {
  const [unseen, agent] = [useReading(useChat(), entries), useAgent()];
  const [seen, setSeen] = useState<number>();
  const onSeen = () => setSeen(unseen?.after);
  const row = agent && unseen && rows.find((each) => isTheirs(each) && each.seq > unseen.after);
  if (!unseen || !row || row.seq > unseen.upTo) return { onSeen };
  const loaded = (entries[0]?.seq ?? 1) <= unseen.after + 1;
  const place = loaded ? row.seq : unseen.after + 1;
  return { row: loaded ? row : undefined, pending: seen === unseen.after ? undefined : place, onSeen };
}

interface JumpProps {
  rows: Row[];
  news: News;
  away: boolean;
  toEntry(seq: number): void;
  toEnd(): void;
}

export function Jump({ rows, news: { pending }, away, toEntry, toEnd }: JumpProps) {
  const [going, settled, arrived] = [isGoing(useChat()), useSettled(), useArrivals(rows, away)];
  if (settled && pending !== undefined) {
    return (
      <button type="button" className="jump" onClick={() => toEntry(pending)}>
        New {!away && <ArrowUp size={14} />}
      </button>
    );
  }
  if (!away) return null;
  return (
    <button type="button" className="jump" aria-label={arrived ? undefined : "Go to the end"} onClick={toEnd}>
      {going && <AgentFace size={20} />}
      {arrived > 0 && `${arrived} new`}
      <ArrowDown size={14} />
    </button>
  );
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

export function NewLine({ onSeen }: { onSeen(): void }) {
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
