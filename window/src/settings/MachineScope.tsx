/** Around a page of settings that each machine has for itself. The choice of machine is in the address. */

import { Fragment, type ReactNode } from "react";
import { useSearchParams } from "wouter";
import { useSidebar } from "../api";
import { MachineSelect } from "../machines/MachineSelect";
import { Offline } from "../machines/Offline";
import { elsewhere, useScreenOn } from "../machines/place";

export function MachineScope({ children }: { children: ReactNode }) {
  const { machines, agents, projects } = useSidebar();
  const [query, setQuery] = useSearchParams();
  const owner =
    projects.find((each) => each.project === query.get("project")) ??
    agents.find((each) => each.agent === query.get("agent"));
  const wanted = owner ? owner.machine : query.get("machine");
  const machine = machines.find((each) => each.name === elsewhere(wanted));
  useScreenOn(machine?.name);
  if (machines.length < 2) return children;
  return (
    <div className="machine-scope">
      <div className="machine-scope-bar inline">
        <span className="muted" aria-hidden>
          Settings of
        </span>
        <MachineSelect
          aria-label="Machine"
          value={machine?.name ?? null}
          onChange={(to) => setQuery(to ? { machine: to } : {}, { replace: true })}
        />
      </div>
      {machine?.online === false ? (
        <Offline machine={machine.name}>
          These settings are kept there, and show again once it is back.
        </Offline>
      ) : (
        <Fragment key={machine?.machine}>{children}</Fragment>
      )}
    </div>
  );
}
