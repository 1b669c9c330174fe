/** Routines, as a row of an agent's profile. */

import type { RowProps } from "../agents/profile/props";
import { moment } from "../kit";
import { later } from "../shell/later";
import { useRoutines } from "./owner";

export const AgentRoutines = later(() => import("./Routines"), "AgentRoutines");

export function RoutinesValue({ agent }: RowProps) {
  const routines = useRoutines({ agent: agent.agent }).data?.routines;
  if (!routines) return null;
  const on = routines.filter((each) => !each.paused && (each.webhook || each.fires.length));
  const next = on.flatMap((each) => each.fires).sort()[0];
  if (!on.length) return routines.length ? "None on" : "None";
  return `${on.length} on${next ? `, next ${moment(next)}` : ""}`;
}
