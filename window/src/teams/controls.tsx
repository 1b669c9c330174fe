/** Which agents are paused or locked, and the button that pauses one. */

import { Pause, Play } from "lucide-react";
import { type Agent, call, useCall } from "../api";
import { attempt, Button } from "../kit";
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
