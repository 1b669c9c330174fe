import { type Agent, call } from "../api";
import { attempt, Card, Row, Switch } from "../kit";
import { Limits } from "../usage/Limits";
import { useControls } from "./controls";

export function LimitsAndAccess({ agent }: { agent: Agent }) {
  return (
    <>
      <Limits agent={agent} />
      <OnlyYouEdit agent={agent} />
    </>
  );
}

function OnlyYouEdit({ agent: { agent } }: { agent: Agent }) {
  const { data } = useControls();
  return (
    <Card>
      <Row
        title="Only you edit it"
        description="No agent, itself included, changes its profile or its routines."
      >
        <Switch
          checked={data?.locked.includes(agent) ?? false}
          disabled={!data}
          onChange={(locked) => attempt(call("lock_agent", { agent, locked }))}
        />
      </Row>
    </Card>
  );
}
