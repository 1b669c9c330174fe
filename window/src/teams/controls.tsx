/** The user's switches on one agent. */

import { Pause, Play } from "lucide-react";
import { type Agent, call, useCall } from "../api";
import { attempt, Button, Row, Switch } from "../kit";
import "./teams.css";

export function useControls() {
  return useCall("team_controls", {}, { refreshOn: ["team"] });
}

export function PauseButton({ agent: { agent, archived } }: { agent: Agent }) {
  const { data } = useControls();
  const paused = data?.paused.includes(agent);
  if (archived) return null;
  return (
    <Button
      size="sm"
      className="pause-agent"
      icon={paused ? Play : Pause}
      disabled={!data}
      onClick={() => attempt(call(paused ? "resume" : "pause", { agent }))}
    >
      {paused ? "Resume" : "Pause"}
    </Button>
  );
}

export function OnlyYouEdit({ agent: { agent } }: { agent: Agent }) {
  const { data } = useControls();
  return (
    <div className="only-you">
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
    </div>
  );
}
