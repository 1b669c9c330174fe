/** Why a turn stopped, and the ways on: the same model again, or another, which the chat then keeps. */

import { ChevronRight, CircleAlert, X } from "lucide-react";
import { use, useState } from "react";
import type { ChatsProblem } from "../../api/operations.gen";
import { Callout, IconButton, onOwnClock, Words } from "../../kit";
import { laterInPlace } from "../../shell/later";
import { UnsentContext } from "../box/unsent";
import { useChat } from "../context";
import { Labelled } from "../steps/Labelled";
import { closeStopPanel, detailsOf, useStopPanelShows } from "./stops";

const Moves = laterInPlace(() => import("../../usage/Moves"), "Moves");

export function StopPanel() {
  const chat = useChat();
  const [shows, unsent] = [useStopPanelShows(chat), use(UnsentContext)];
  if (unsent && chat.error) return <NotSent problem={chat.error} />;
  return shows && chat.error && <Stopped problem={chat.error} />;
}

/** The setup's row in the chat has all that it printed, and this its last line. */
function NotSent({ problem }: { problem: ChatsProblem }) {
  const [cause, printed] = problem.message.split(" It printed:\n");
  return (
    <Callout tone="danger">
      Not sent. {cause}{" "}
      {printed && (
        <>
          It printed <code>{printed.split("\n").at(-1)?.slice(0, 200)}</code>.{" "}
        </>
      )}
      Fix it in the project's settings, then send again.
    </Callout>
  );
}

function Stopped({ problem }: { problem: ChatsProblem }) {
  const chat = useChat();
  const [open, setOpen] = useState(false);
  const details = detailsOf(problem);
  const hasDetails = Object.values(details).some(Boolean);
  return (
    <section className="over-box stop-panel" aria-label="The turn stopped">
      <div className="over-head">
        <CircleAlert className="stop-icon" />
        {hasDetails ? (
          <button type="button" className="over-title" aria-expanded={open} onClick={() => setOpen(!open)}>
            <Words text={problem.message} /> <ChevronRight size={13} className="chevron" />
          </button>
        ) : (
          <p className="over-title">
            <Words text={problem.message} />
          </p>
        )}
        <IconButton icon={X} label="Close" size="sm" onClick={() => closeStopPanel(chat)} />
      </div>
      <p className="muted" role="alert">
        <Words text={onOwnClock(problem.next)} />
      </p>
      {open && <Labelled values={details} />}
      <Moves problem={problem} />
    </section>
  );
}
