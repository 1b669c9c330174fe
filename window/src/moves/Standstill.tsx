/** What stands in the place of the message box while the user can't write to an agent. */

import { Lock, Truck } from "lucide-react";
import { type Agent, call } from "../api";
import { useChat } from "../chats/context";
import { isGoing } from "../chats/log/stream";
import { attempt, Button } from "../kit";
import { Bar } from "./Bar";
import { canCancel, cancelMove } from "./menus";

const SENDING = "You can write to it again once it has landed.";
const NOW: Record<NonNullable<Agent["move"]>["phase"], string> = {
  finishing: "It finishes its turn first.",
  sending: SENDING,
  offered: SENDING,
  cancelling: "The move is cancelled as soon as the control plane answers.",
  landing: "It is landing.",
  retiring: "It was imported there.",
};

export function Standstill({ agent }: { agent: Agent }) {
  const chat = useChat();
  const { move, runsOn } = agent;
  if (!move) {
    return (
      <section className="team-banner move-banner" aria-label="Read-only copy">
        <Lock aria-hidden />
        <p>
          <strong>This is a read-only copy.</strong>{" "}
          <span className="muted">The agent was imported on {runsOn}, and this copy never runs.</span>
        </p>
      </section>
    );
  }
  return (
    <section className="team-banner move-banner" aria-label="Moving">
      <Truck aria-hidden />
      <p>
        <strong>Moving to {move.to}.</strong> <span className="muted">{NOW[move.phase]}</span>
        {move.phase !== "finishing" && <Bar label="How far the move is" percent={move.percent} />}
      </p>
      <div className="inline">
        {move.phase === "finishing" && isGoing(chat) && (
          <Button size="sm" onClick={() => attempt(call("stop", { chat: chat.chat }))}>
            Stop turn
          </Button>
        )}
        {canCancel(agent) && (
          <Button size="sm" onClick={() => attempt(cancelMove(agent))}>
            Cancel move
          </Button>
        )}
      </div>
    </section>
  );
}
