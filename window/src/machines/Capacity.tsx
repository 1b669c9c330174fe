/** What one machine takes on: agents, chats at once, and whether it takes new ones at all. */

import { call, type InputOf, type OutputOf } from "../api";
import { announce } from "../api/sidebar";
import { count } from "../chats/words";
import { attempt, Row, Switch } from "../kit";
import { Amount } from "../teams/Caps";

/** Rows for a `Card`. */
export function CapacityControls({ machine }: { machine: OutputOf<"machines">["machines"][number] }) {
  const { agents, agentsOnly, agentsMax, agentCount, drainedBy, most, mostBySize, load, online } = machine;
  const save = (changes: InputOf<"configure_machine">) =>
    call("configure_machine", { ...changes, machine: machine.machine }).then(() => announce(["machines"]));
  if (!online)
    return <Row title="Limits" description={`They can be changed once ${machine.name} is back.`} />;
  return (
    <>
      <Row
        title="Run agents"
        description={
          agentCount ? `It has ${count(agentCount, "agent")}.` : "Agents can be made here, or moved here."
        }
      >
        <Switch
          checked={agents}
          onChange={(on) => attempt(save(on ? { agents: true } : { agents: false, agentsOnly: false }))}
        />
      </Row>
      {agents && (
        <>
          <Row title="Most agents" description="One more than this is refused.">
            <Amount value={agentsMax} placeholder="No cap" save={(agentsMax) => save({ agentsMax })} />
          </Row>
          <Row
            title="Agents only"
            description="It refuses new chats, but for those that its own agents start."
          >
            <Switch checked={agentsOnly} onChange={(agentsOnly) => attempt(save({ agentsOnly }))} />
          </Row>
        </>
      )}
      <Row
        title="Chats at once"
        description={`${load.running} running${load.queued ? `, ${load.queued} in line` : ""}. Left empty it is ${mostBySize}, from its memory.`}
      >
        <Amount
          value={most === mostBySize ? null : most}
          placeholder={`${mostBySize}`}
          save={(most) => save({ most })}
        />
      </Row>
      <Row
        title="Drain"
        description={`It takes no new chats, and those that it has go on.${drainedBy && drainedBy !== "you" ? ` Set by ${drainedBy}.` : ""}`}
      >
        <Switch checked={drainedBy !== null} onChange={(drain) => attempt(save({ drain }))} />
      </Row>
    </>
  );
}
