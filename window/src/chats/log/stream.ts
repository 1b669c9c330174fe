/** A chat as the window holds it: the newest stretch of its log, and what the turn is producing right now. */

import type { ChatDetail, ChatUpdate } from "../../api/operations.gen";

export type Entry = ChatUpdate["entries"][number];

export interface Live {
  text: string;
  thinking: string;
  /** The latest output of each running call. */
  output: Record<string, string>;
}

export interface Held {
  chat: ChatDetail | null;
  /** Oldest first, with no gaps. */
  entries: Entry[];
  live: Live;
  gone: boolean;
}

const SILENT: Live = { text: "", thinking: "", output: {} };
export const NOTHING: Held = { chat: null, entries: [], live: SILENT, gone: false };

/** The first update on a new link is `fresh`: it repeats all that has streamed so far. */
export function withUpdate(held: Held, update: ChatUpdate, fresh: boolean): Held {
  const last = held.entries.at(-1)?.seq ?? 0;
  const added = update.entries.filter((entry) => entry.seq > last);
  let live = fresh || update.resumed ? SILENT : held.live;
  for (const entry of added) {
    if (entry.kind === "reply" || entry.kind === "pause" || entry.kind === "ended") live = SILENT;
  }
  // A request that fails like the last one writes no entry, and its half of a reply is void all the same.
  if (update.chat?.until) live = SILENT;
  for (const delta of update.deltas) {
    live =
      delta.kind === "output"
        ? { ...live, output: { ...live.output, [delta.call ?? ""]: delta.text } }
        : { ...live, [delta.kind]: live[delta.kind] + delta.text };
  }
  return {
    chat: update.chat ?? held.chat,
    entries: added.length ? [...held.entries, ...added] : held.entries,
    live,
    gone: update.gone,
  };
}

export function withEarlier(held: Held, page: Entry[]): Held {
  const first = held.entries[0]?.seq ?? 0;
  return { ...held, entries: [...page.filter((entry) => entry.seq < first), ...held.entries] };
}

/** Whether a turn is open, be it working or waiting. */
export function isGoing(chat: ChatDetail): boolean {
  return chat.state === "running" || chat.state === "question" || chat.state === "parked";
}
