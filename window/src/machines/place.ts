/** Which machine something is on, and how to say so. */

import { useLayoutEffect } from "react";
import { type Machine, type Project, sidebar } from "../api";
import { machineOnScreen } from "../api/machine";

/** The name again if it is another machine's; null for the one that serves this window. */
export function elsewhere(name: string | null | undefined): string | null {
  return name && !sidebar.get().machines.some((each) => each.here && each.name === name) ? name : null;
}

/** While the screen that calls this is open, it is about that machine. */
export function useScreenOn(name: string | null | undefined): void {
  const machine = elsewhere(name);
  useLayoutEffect(() => {
    machineOnScreen.set(machine);
    return () => machineOnScreen.set(null);
  }, [machine]);
}

export function machineLabel({ here, name }: Machine): string {
  return here ? "This machine" : name;
}

/** Two machines may each have a project of one name. */
export function projectLabel({ name, machine }: Pick<Project, "name" | "machine">): string {
  return elsewhere(machine) ? `${name} on ${machine}` : name;
}

export function projectsOn(machine: string | null | undefined, projects: Project[]): Project[] {
  return projects.filter((each) => elsewhere(each.machine) === elsewhere(machine));
}

/** Why it can't take an agent now. */
export function noRoomOn({ online, agents, takesAgents }: Machine): string | undefined {
  if (!online) return "Offline";
  if (!agents) return "Agents are off";
  return takesAgents ? undefined : "Full";
}
