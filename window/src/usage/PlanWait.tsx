/** The panel of a turn that waits for a plan. */

import { ChevronRight, Hourglass } from "lucide-react";
import { useState } from "react";
import { call } from "../api";
import { detailsOf } from "../chats/cards/stops";
import { useChat } from "../chats/context";
import { Labelled } from "../chats/steps/Labelled";
import { attempt, Button, moment } from "../kit";
import { laterInPlace } from "../shell/later";

const Moves = laterInPlace(() => import("./Moves"), "Moves");

export function PlanWait() {
  const { chat, state, error, until } = useChat();
  const [open, setOpen] = useState(false);
  if (state !== "parked" || !error) return null;
  const when = until && moment(until);
  return (
    <section className="over-box" aria-label="The turn is waiting">
      <div className="over-head">
        <Hourglass />
        <button type="button" className="over-title" aria-expanded={open} onClick={() => setOpen(!open)}>
          Waiting for the model's plan <ChevronRight size={13} className="chevron" />
        </button>
      </div>
      <p className="muted" role="status">
        {error.message}{" "}
        {error.resetsAt
          ? `The turn goes on by itself at ${when}.`
          : `No reset was named. The next try is at ${when}.`}
      </p>
      {open && <Labelled values={detailsOf(error)} />}
      <Moves problem={error}>
        <Button onClick={() => attempt(call("stop", { chat }))}>Stop waiting</Button>
      </Moves>
    </section>
  );
}
