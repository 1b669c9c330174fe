/** Around a page of settings that each machine has for itself. The choice of machine is in the address. */

import { Fragment, type ReactNode } from "react";
import { useSearchParams } from "wouter";
import { useSidebar } from "../api";
import { MachineSelect } from "../machines/MachineSelect";
import { Offline } from "../machines/Offline";
import { elsewhere, useScreenOn } from "../machines/place";

function useChosen() {
  const { machines, agents, projects } = useSidebar();
  const [query] = useSearchParams();
  const owner =
    projects.find((each) => each.project === query.get("project")) ??
    agents.find((each) => each.agent === query.get("agent"));
  const wanted = owner ? owner.machine : query.get("machine");
  return machines.find((each) => each.name === elsewhere(wanted));
}

export function MachineChoice() {
  const [, setQuery] = useSearchParams();
  const machine = useChosen();
  if (useSidebar().machines.length < 2) return null;
  return (
    <div className="machine-choice inline muted">
      <span aria-hidden>Settings of</span>
      <MachineSelect
        aria-label="Machine"
        value={machine?.name ?? null}
        onChange={(to) => setQuery(to ? { machine: to } : {}, { replace: true })}
      />
    </div>
  );
}

export function MachineScope({ children }: { children: ReactNode }) {
  const machine = useChosen();
  useScreenOn(machine?.name);
  if (machine?.online === false)
    return (
      <Offline machine={machine.name}>These settings are kept there, and show again once it is back.</Offline>
    );
  return <Fragment key={machine?.machine}>{children}</Fragment>;
}
