/** Every machine's agents, chats, projects and sections, kept in step by one watch that every screen shares. */

import type { Problem } from "../kit/problem";
import { createStore, useStore } from "../kit/store";
import { machineOnScreen } from "./machine";
import { type WatchEvent, watch } from "./watch";

type Update = Required<WatchEvent<"watch_sidebar">>;
export type Agent = Update["agents"][number];
export type Chat = Update["chats"][number];
export type Project = Update["projects"][number];
export type Section = Update["sections"][number];
export type Machine = NonNullable<Update["machines"]>[number];

export interface Sidebar {
  loaded: boolean;
  /** Only the first screenful of agents and chats is here, so one that is missing may still come. */
  partial: boolean;
  error: Problem | null;
  /** Archived ones included. */
  agents: Agent[];
  /** Projects' chats: the latest of each, and all that are unread or not at rest. */
  chats: Chat[];
  projects: Project[];
  sections: Section[];
  /** The one that serves this window comes first. */
  machines: Machine[];
}

export const sidebar = createStore<Sidebar>({
  loaded: false,
  partial: false,
  error: null,
  agents: [],
  chats: [],
  projects: [],
  sections: [],
  machines: [],
});

export function useSidebar(): Sidebar {
  return useStore(sidebar);
}

const listeners = new Set<(kinds: string[] | "all") => void>();

/** Calls `listener` when the host says that one of these kinds changed, and after any time out of touch. */
export function onChanged(kinds: readonly string[], listener: () => void): () => void {
  const filtered = (changed: string[] | "all") => {
    if (changed === "all" || changed.some((kind) => kinds.includes(kind))) listener();
  };
  listeners.add(filtered);
  return () => void listeners.delete(filtered);
}

/** The first screenful shows at once. The rest is taken in one piece, so that after a lost link no row blinks. */
export function followSidebar(): () => void {
  let opening: Update | null = null;
  function take(update: Update): void {
    const whole = opening && !update.reset ? joined(opening, update) : update;
    opening = whole.more ? whole : null;
    if (!whole.more || !sidebar.get().loaded) apply(whole);
  }
  return watch(
    "watch_sidebar",
    {},
    {
      onEvent: (update) => take(update as Update),
      onError: (error) => sidebar.set({ ...sidebar.get(), error }),
    },
  );
}

function joined(one: Update, next: Update): Update {
  const removed = new Set(next.removed);
  return {
    ...one,
    more: next.more,
    agents: merged(one.agents, next.agents, removed, "agent"),
    chats: merged(one.chats, next.chats, removed, "chat"),
    projects: merged(one.projects, next.projects, removed, "project"),
    machines: next.machines ?? one.machines,
    changed: [...one.changed, ...next.changed],
  };
}

function merged<Id extends string, Row extends Record<Id, string>>(
  old: Row[],
  fresh: Row[],
  removed: Set<string>,
  id: Id,
): Row[] {
  if (!fresh.length && !removed.size) return old;
  const rows = new Map([...old, ...fresh].map((row) => [row[id], row]));
  return [...rows.values()].filter((row) => !removed.has(row[id]));
}

function apply(update: Update): void {
  const before = sidebar.get();
  const removed = new Set(update.removed);
  const kept = update.reset ? update : before;
  sidebar.set({
    loaded: true,
    partial: update.more,
    error: null,
    agents: merged(kept.agents, update.agents, removed, "agent"),
    chats: merged(kept.chats, update.chats, removed, "chat"),
    projects: merged(kept.projects, update.projects, removed, "project"),
    sections: merged(kept.sections, update.sections, removed, "section"),
    machines: update.machines ?? before.machines,
  });
  const rows = (["agents", "chats", "projects", "sections"] as const).filter((kind) => update[kind].length);
  const changed = [...update.changed, ...rows, ...(removed.size ? ["removed"] : [])];
  if (update.reset && !before.loaded) return;
  const isUp = ({ machines }: Sidebar) =>
    machines.find((each) => each.name === machineOnScreen.get())?.online;
  const cameBack = isUp(before) === false && isUp(sidebar.get());
  announce(update.reset || cameBack ? "all" : [...changed, ...(update.machines ? ["machines"] : [])]);
}

/** Also for a change that this window made and the watch doesn't carry, such as to an archived chat. */
export function announce(changed: string[] | "all"): void {
  for (const listener of [...listeners]) listener(changed);
}
