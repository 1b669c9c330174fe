import { useSidebar } from "../api";
import { machineOnScreen } from "../api/machine";
import { useStore } from "../kit";
import { elsewhere } from "../machines/place";
import type { Owner } from "./reading";

/** The machine whose connectors these are. Null is the one that serves this window. */
export function useMachineOf(owner: Owner): string | null {
  const { projects, agents } = useSidebar();
  const picked = useStore(machineOnScreen);
  const scoped =
    projects.find((each) => each.project === owner.project) ??
    agents.find((each) => each.agent === owner.agent);
  return scoped ? elsewhere(scoped.machine) : picked;
}
