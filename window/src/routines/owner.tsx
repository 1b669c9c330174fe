/** Whose routines these are, and the ways to them from elsewhere in the window. */

import { useCall } from "../api";
import { openDialog } from "../kit";
import { later } from "../shell/later";

export type Owner = { agent: string } | { chat: string };

const RoutinesDialog = later(() => import("./Routines"), "RoutinesDialog");

/** A chat of an agent's stands for that agent. */
export function ownerOf({ agent, chat }: { agent: string | null; chat: string }): Owner {
  return agent ? { agent } : { chat };
}

export function useRoutines(owner: Owner) {
  return useCall("routines", owner, { refreshOn: ["routine"] });
}

export function openRoutines(owner: Owner): void {
  openDialog((close) => <RoutinesDialog owner={owner} onClose={close} />);
}
