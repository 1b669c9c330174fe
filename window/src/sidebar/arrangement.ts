/** The order of the sidebar's agents, and what this device has folded away. */

import type { Agent, Section } from "../api";
import { deviceStore, useStore } from "../kit";

export const showArchived = deviceStore("show-archived", false);
const folded = deviceStore<Record<string, true>>("folded", {});

export function useFolded(id: string): [boolean, () => void] {
  const { [id]: isFolded = false, ...others } = useStore(folded);
  return [isFolded, () => folded.set(isFolded ? others : { ...others, [id]: true })];
}

export function byPosition(one: { position: number }, other: { position: number }): number {
  return one.position - other.position;
}

export const FIRST_AGENTS = 100;

/** The first of a long list, and as many again of the rest that want the user's eye. Search finds any other. */
export function inView(agents: Agent[], most: number): Agent[] {
  const pressing = agents.slice(most).filter((agent) => agent.needsYou || agent.unread);
  return [...agents.slice(0, most), ...pressing.slice(0, most)];
}

/** A pinned agent keeps its row too: the row is where its section and its status show. */
export function arrange(agents: Agent[], sections: Section[]) {
  const active = agents.filter((agent) => !agent.archived).sort(byPosition);
  const filed = sections.toSorted(byPosition).map((section) => ({
    section,
    agents: active.filter((agent) => agent.section === section.section),
  }));
  return {
    pinned: active.filter((agent) => agent.pinned),
    loose: active.filter((agent) => !sections.some(({ section }) => section === agent.section)),
    filed,
    archived: agents.filter((agent) => agent.archived),
  };
}
