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

export function followSidebar(): () => void {
  return watch(
    "watch_sidebar",
    {},
    {
      onEvent: (update) => apply(update as Update),
      onError: (error) => sidebar.set({ ...sidebar.get(), error }),
    },
  );
}

function apply(update: Update): void {
  const before = sidebar.get();
  const removed = new Set(update.removed);
  function merged<Row>(old: Row[], fresh: Row[], idOf: (row: Row) => string): Row[] {
    if (update.reset) return fresh;
    if (!fresh.length && !removed.size) return old;
    const rows = new Map([...old, ...fresh].map((row) => [idOf(row), row]));
    return [...rows.values()].filter((row) => !removed.has(idOf(row)));
  }
  sidebar.set({
    loaded: true,
    error: null,
    agents: merged(before.agents, update.agents, (row) => row.agent),
    chats: merged(before.chats, update.chats, (row) => row.chat),
    projects: merged(before.projects, update.projects, (row) => row.project),
    sections: merged(before.sections, update.sections, (row) => row.section),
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
