/** Memory in an agent's profile. */

import type { RowProps } from "../agents/profile/props";
import { call, useCall } from "../api";
import { attempt, Card, Loaded, Row, Switch } from "../kit";

function useSwitches(agent: string) {
  return useCall("memory_switches", { agent }, { refreshOn: ["memory"] });
}

export function MemoryValue({ agent }: RowProps) {
  const { data } = useSwitches(agent.agent);
  if (!data) return null;
  return `${data.learn ? "Learns" : "Doesn't learn"} · ${data.readEverywhere ? "Reads Everywhere" : "Its own only"}`;
}

export function MemorySwitches({ agent: { agent } }: RowProps) {
  return (
    <Loaded answer={useSwitches(agent)} rows={2}>
      {({ learn, readEverywhere }) => (
        <Card>
          <Row
            title="Learn from its chat"
            description="Lookout saves what will matter later, once the chat is quiet."
          >
            <Switch
              checked={learn}
              onChange={(on) => attempt(call("configure_memory", { agent, learn: on }))}
            />
          </Row>
          <Row title="Read Everywhere memory" description="Off, it is shown only its own memory.">
            <Switch
              checked={readEverywhere}
              onChange={(on) => attempt(call("configure_memory", { agent, readEverywhere: on }))}
            />
          </Row>
        </Card>
      )}
    </Loaded>
  );
}
