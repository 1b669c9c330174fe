/** Lays turns out as the rows of the list. A project's chat shows each step; an agent's folds them away. */

import type { OwnRow } from "../extensions/ownRow";
import { ownRowOf } from "../extensions/ownRows";
import { noticeKinds } from "../steps/notices";
import { toolKind } from "../steps/tools";
import { type ChangedFile, changedFiles, type Item, type Step, type Turn } from "./turns";

/** The steps between two messages. */
export interface Stretch {
  kind: "stretch";
  key: string;
  seq: number;
  steps: Step[];
  from: number;
  to: number;
  /** The turn's changed files, on its last stretch. */
  changed: ChangedFile[];
}

/** A turn that is over, and the keys of its stretches. */
export interface Worked {
  milliseconds: number;
  stretches: string[];
}

export type Row =
  | { kind: "item"; key: string; seq: number; turn: number; item: Item; steps?: string; worked?: Worked }
  | { kind: "own"; key: string; seq: number; own: OwnRow; steps: Step[]; worked?: Worked }
  | { kind: "changed"; key: string; seq: number; turn: number; files: ChangedFile[] }
  | { kind: "worked"; key: string; seq: number; worked: Worked }
  | Stretch;

export interface Layout {
  rows: Row[];
  /** In an agent's chat, the stretch that the open turn is in. It is drawn with the character. */
  current: Step[];
}

export function projectLayout(turns: Turn[], going: boolean): Layout {
  const rows = turns.flatMap((turn, index) => {
    const open = going && index === turns.length - 1;
    const own: Row[] = [];
    for (const item of shown(turn, open)) if (!addOwn(own, item)) own.push(itemRow(turn, item));
    return open ? own : endWith(turn, own, changedRow(turn, changedFiles(turn)));
  });
  return { rows, current: [] };
}

export function agentLayout(turns: Turn[], going: boolean, showWork: boolean): Layout {
  let current: Step[] = [];
  const rows = turns.flatMap((turn, index) => {
    const open = going && index === turns.length - 1;
    const own = folded(turn, shown(turn, open));
    const last = own.at(-1);
    if (open && last?.kind === "stretch") {
      current = last.steps;
      own.pop();
    }
    linkSteps(own);
    return open ? own : finished(turn, own, showWork);
  });
  return { rows, current };
}

/** While a turn waits, the line over the message box says so. */
function shown(turn: Turn, open: boolean): Item[] {
  return open && turn.items.at(-1)?.kind === "pause" ? turn.items.slice(0, -1) : turn.items;
}

function itemRow(turn: Turn, item: Item): Row {
  return { kind: "item", key: item.key, seq: item.seq, turn: turn.number, item };
}

/** Whether a feature draws the item. It joins the row before it if they are alike, whatever is folded between. */
function addOwn(rows: Row[], item: Item): boolean {
  if (item.kind !== "call" && item.kind !== "notice") return false;
  const own = ownRowOf(item);
  if (!own) return false;
  const [claim, last] = [own.claim(item), rows.findLast((row) => row.kind !== "stretch")];
  const alike =
    claim !== true && last?.kind === "own" && last.steps.every((step) => own.claim(step) === claim);
  if (alike) last.steps.push(item);
  else rows.push({ kind: "own", key: item.key, seq: item.seq, own, steps: [item] });
  return true;
}

function changedRow(turn: Turn, files: ChangedFile[]): Row[] {
  const seq = turn.ended?.seq ?? turn.items.at(-1)?.seq ?? 0;
  return files.length
    ? [{ kind: "changed", key: `changed.${turn.number}`, seq, turn: turn.number, files }]
    : [];
}

function isFolded(item: Item): item is Step {
  if (item.kind === "call") return !(item.result && !item.result.failed && toolKind(item.name).Outcome);
  if (item.kind === "notice") return !noticeKinds[item.entry.topic]?.standsAlone;
  return item.kind === "thought" || (item.kind === "pause" && item.entry.problem.code !== "restart");
}

function folded(turn: Turn, items: Item[]): Row[] {
  const rows: Row[] = [];
  let before = items[0]?.at ?? 0;
  for (const item of items) {
    const last = rows.at(-1);
    const end = item.kind === "call" && item.result ? Date.parse(item.result.at) : item.at;
    if (last?.kind === "stretch") last.to = Math.max(last.to, end);
    if (addOwn(rows, item)) {
      before = end;
    } else if (!isFolded(item)) {
      rows.push(itemRow(turn, item));
      before = end;
    } else if (last?.kind === "stretch") {
      last.steps.push(item);
    } else {
      const key = `steps.${item.key}`;
      rows.push({ kind: "stretch", key, seq: item.seq, steps: [item], from: before, to: end, changed: [] });
    }
  }
  return rows;
}

/** View steps opens those after a message or, where none follow, those that led to it. */
function linkSteps(rows: Row[]): void {
  rows.forEach((row, index) => {
    if (row.kind !== "item") return;
    row.steps = [rows[index + 1], rows[index - 1]].find((each) => each?.kind === "stretch")?.key;
  });
}

function finished(turn: Turn, rows: Row[], showWork: boolean): Row[] {
  const stretches = rows.filter((row) => row.kind === "stretch");
  const last = stretches.at(-1);
  if (!last || !turn.ended) return rows;
  if (showWork) return endWith(turn, rows, changedRow(turn, changedFiles(turn)));
  last.changed = changedFiles(turn);
  const worked = {
    milliseconds: Date.parse(turn.ended.at) - Date.parse(turn.ended.started),
    stretches: stretches.map((each) => each.key),
  };
  const reply = rows.findLast((row) =>
    row.kind === "own" ? row.own.speaks : row.kind === "item" && row.item.kind === "said",
  );
  if ((reply?.kind !== "item" && reply?.kind !== "own") || turn.ended.state !== "done") {
    return endWith(turn, rows, [
      { kind: "worked", key: `worked.${turn.number}`, seq: turn.ended.seq, worked },
    ]);
  }
  reply.worked = worked;
  return rows;
}

/** What is logged between two turns, such as a change of settings, comes after the first one's last rows. */
function endWith(turn: Turn, rows: Row[], last: Row[]): Row[] {
  const later = rows.findIndex((row) => row.seq > (turn.ended?.seq ?? row.seq));
  return rows.toSpliced(later < 0 ? rows.length : later, 0, ...last);
}
