/** One machine: how it is, and, unfolded, what can be set for it. */

import { ChevronDown, Monitor, Server } from "lucide-react";
import { useState } from "react";
import { call, type OutputOf } from "../../api";
import { count } from "../../chats/words";
import { attempt, Badge, Button, Card, confirm, IconButton, openDialog, Row, toast, Words } from "../../kit";
import { CapacityControls } from "../Capacity";
import { CheckDialog } from "./CheckDialog";
import type { Plane } from "./plane";
import { showRecoveryKey } from "./RecoveryDialog";

type Machine = OutputOf<"machines">["machines"][number];

export function MachineCard({ machine, member }: { machine: Machine; member?: Plane["members"][number] }) {
  const [open, setOpen] = useState(false);
  const { name, here, online } = machine;
  const check = () =>
    openDialog((close) => <CheckDialog machine={machine.machine} name={name} close={close} />);
  const title = (
    <>
      {name}
      {here ? <Badge tone="accent">This machine</Badge> : <State online={online} apart={!!member?.problem} />}
      {member?.runsThePlane && <Badge>Runs the plane</Badge>}
      {machine.drainedBy && <Badge tone="warning">Draining</Badge>}
    </>
  );
  const description = member?.problem ? (
    <Words text={`${member.problem.message} ${member.problem.next}`} />
  ) : (
    summary(machine, member?.version)
  );
  return (
    <Card role="group" aria-label={name}>
      <Row icon={here ? Monitor : Server} title={title} description={description}>
        <IconButton
          className="machine-toggle"
          icon={ChevronDown}
          label={`Settings of ${name}`}
          aria-expanded={open}
          onClick={() => setOpen(!open)}
        />
      </Row>
      {open && <CapacityControls machine={machine} />}
      {open && online && (
        <Row title="Ready for work" description="Its models, git identity, push access and disk.">
          <Button onClick={check}>Check</Button>
        </Row>
      )}
      {open && !here && !member?.runsThePlane && (
        <Row
          title="Remove from your machines"
          description="It is cut off at once, and your account key changes."
        >
          <Button onClick={() => attempt(remove(machine))}>Remove</Button>
        </Row>
      )}
    </Card>
  );
}

function State({ online, apart }: { online: boolean; apart: boolean }) {
  if (apart) return <Badge tone="danger">Other version</Badge>;
  return online ? <Badge tone="success">Online</Badge> : <Badge>Offline</Badge>;
}

function summary({ system, version, online, agents, agentCount, load }: Machine, listedVersion = "") {
  const facts = [
    system === "Darwin" ? "macOS" : system,
    `Lookout ${version || listedVersion}`,
    agents ? count(agentCount, "agent") : "no agents",
  ];
  if (online) {
    facts.push(
      `${count(load.running, "chat")} running`,
      `load ${load.loadAverage.toFixed(1)} on ${count(load.cores, "core")}`,
      `${(load.freeMemory / 2 ** 30).toFixed(1)} GB of memory free`,
    );
  }
  return facts.filter(Boolean).join(" · ");
}

async function remove({ machine, name, agentCount }: Machine) {
  const stays = agentCount
    ? `It takes its ${count(agentCount, "agent")} with it: move any that you want first. `
    : "";
  const body = `${stays}Your recovery key changes, and agents exported before now no longer open with the new one.`;
  if (!(await confirm({ title: `Remove ${name}?`, body, action: "Remove", danger: true }))) return;
  const { next } = await call("remove_machine", { name: machine });
  toast(`${name} is removed`, { detail: next, action: { label: "Recovery key", onSelect: showRecoveryKey } });
}
