/** Folds a log into what people read: turns, each a run of messages, steps and stops. */

import type {
  EndedEntry,
  MessageEntry,
  NoticeEntry,
  PauseEntry,
  ReplyEntry,
  ResultEntry,
  SummaryEntry,
} from "../../api/operations.gen";
import type { Entry } from "./stream";

export type Values = Record<string, unknown>;

interface Placed {
  key: string;
  seq: number;
  /** When it was written, in milliseconds. */
  at: number;
}

export interface CallItem extends Placed {
  kind: "call";
  id: string;
  name: string;
  given: Values;
  started?: number;
  result?: ResultEntry;
}

export type Said = Placed & { kind: "said"; text: string; model: string };
export type Stop = Placed & { kind: "stop"; entry: EndedEntry; times: number; latest: boolean };
export type Step =
  | CallItem
  | (Placed & { kind: "thought"; text: string })
  | (Placed & { kind: "notice"; entry: NoticeEntry })
  | (Placed & { kind: "summary"; entry: SummaryEntry })
  | (Placed & { kind: "pause"; entry: PauseEntry });
export type Item = Step | Said | Stop | (Placed & { kind: "message"; entry: MessageEntry });

export interface Turn {
  number: number;
  items: Item[];
  /** Unset while the turn goes on. */
  ended?: EndedEntry;
  /** What it changed by its checkpoint's account, where it has one. */
  recorded?: ChangedFile[];
}

export function turnsOf(entries: Entry[]): Turn[] {
  const turns: Turn[] = [];
  const calls = new Map<string, CallItem>();
  for (const entry of standing(entries)) {
    let turn = turns.at(-1);
    if (turn?.number !== entry.turn) {
      turn = { number: entry.turn, items: [] };
      turns.push(turn);
    }
    add(turn, entry, calls);
  }
  return turns;
}

/** Without what a rewind took back. */
function standing(entries: Entry[]): Entry[] {
  const kept: Entry[] = [];
  for (const entry of entries) {
    if (entry.kind !== "rewind") kept.push(entry);
    else while ((kept.at(-1)?.seq ?? -1) >= entry.to) kept.pop();
  }
  return kept;
}

function add(turn: Turn, entry: Entry, calls: Map<string, CallItem>): void {
  const placed = { key: String(entry.seq), seq: entry.seq, at: Date.parse(entry.at) };
  switch (entry.kind) {
    case "message":
      turn.items.push({ ...placed, kind: "message", entry });
      break;
    case "notice":
      if (!amended(turn, entry)) turn.items.push({ ...placed, kind: "notice", entry });
      break;
    case "summary":
      turn.items.push({ ...placed, kind: "summary", entry });
      break;
    case "pause":
      turn.ended = undefined;
      turn.items.push({ ...placed, kind: "pause", entry });
      break;
    case "reply":
      turn.ended = undefined;
      for (const item of itemsOf(entry, placed)) {
        turn.items.push(item);
        if (item.kind === "call") calls.set(item.id, item);
      }
      break;
    case "started":
    case "result": {
      const call = calls.get(entry.call);
      if (call && entry.kind === "result") call.result = entry;
      else if (call) call.started = placed.at;
      break;
    }
    case "ended":
      turn.ended = entry;
      if (entry.state !== "done") addStop(turn, { ...placed, kind: "stop", entry, times: 1, latest: true });
      break;
  }
}

/** A notice that `amends` an earlier one of its turn, named by topic, adds to that one's data instead of a row. */
function amended(turn: Turn, { data }: NoticeEntry): boolean {
  const earlier = turn.items.find((item) => item.kind === "notice" && item.entry.topic === data.amends);
  if (earlier?.kind !== "notice") return false;
  earlier.entry = { ...earlier.entry, data: { ...earlier.entry.data, ...data } };
  return true;
}

function itemsOf(reply: ReplyEntry, placed: Placed): Item[] {
  return reply.parts.flatMap((part, index): Item[] => {
    const own = { ...placed, key: `${placed.key}.${index}` };
    if (part.kind === "call") {
      return [{ ...own, kind: "call", id: part.id, name: part.name, given: parsed(part.arguments) }];
    }
    if (!part.text.trim()) return [];
    if (part.kind === "thinking") return [{ ...own, kind: "thought", text: part.text }];
    return [{ ...own, kind: "said", text: part.text, model: reply.model }];
  });
}

/** A retry that got nowhere and failed the same way counts on the stop before it. */
function addStop(turn: Turn, stop: Stop): void {
  while (turn.items.at(-1)?.kind === "pause") turn.items.pop();
  const index = turn.items.findLastIndex((item) => item.kind !== "notice");
  const before = turn.items[index];
  const [was, is] = [before?.kind === "stop" ? before.entry.problem : null, stop.entry.problem];
  if (before?.kind === "stop" && was && is && was.code === is.code && was.model === is.model) {
    turn.items[index] = { ...before, entry: stop.entry, times: before.times + 1 };
  } else {
    for (const item of turn.items) if (item.kind === "stop") item.latest = false;
    turn.items.push(stop);
  }
}

function parsed(written: string): Values {
  try {
    const value: unknown = JSON.parse(written || "{}");
    if (value && typeof value === "object" && !Array.isArray(value)) return value as Values;
  } catch {
    // The call's result says what was wrong with it.
  }
  return { "as written": written };
}

export function textOf(value: unknown): string {
  return typeof value === "string" ? value : "";
}

export interface ChangedFile {
  path: string;
  added: number;
  removed: number;
  diffs: string[];
  /** Set when the turn's checkpoint has the diff instead. */
  turn?: number;
}

/** The files that a turn's calls changed, in the order first touched. */
export function changedFiles(turn: Turn): ChangedFile[] {
  if (turn.recorded) return turn.recorded;
  const files = new Map<string, ChangedFile>();
  for (const item of turn.items) {
    const detail = item.kind === "call" ? item.result?.detail : undefined;
    const path = textOf(detail?.path);
    if (!detail || !path || typeof detail.diff !== "string") continue;
    const file = files.get(path) ?? { path, added: 0, removed: 0, diffs: [] };
    file.added += Number(detail.added) || 0;
    file.removed += Number(detail.removed) || 0;
    file.diffs.push(detail.diff);
    files.set(path, file);
  }
  return [...files.values()];
}
