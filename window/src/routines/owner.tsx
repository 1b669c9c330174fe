/** Whose routines these are. */

import { useCall } from "../api";

export type Owner = { agent: string } | { chat: string };

/** A chat of an agent's stands for that agent. */
export function ownerOf({ agent, chat }: { agent: string | null; chat: string }): Owner {
  return agent ? { agent } : { chat };
}

export function useRoutines(owner: Owner) {
  return useCall("routines", owner, { refreshOn: ["routine"] });
}
