/** A turn that was set aside, and goes on by itself. */

import { Clock } from "lucide-react";
import { call } from "../../api";
import type { ChatsProblem } from "../../api/operations.gen";
import { attempt, Button, moment, onOwnClock, Words } from "../../kit";
import { useChat } from "../context";
import { isGoing } from "../log/stream";
import { useNow } from "../useNow";
import { duration } from "../words";

const SOON = 10 * 60_000;

export function WaitingLine() {
  const chat = useChat();
  return isGoing(chat) && chat.state !== "parked" && chat.error && <Waiting problem={chat.error} />;
}

function Waiting({ problem }: { problem: ChatsProblem }) {
  const { chat, until } = useChat();
  const left = Date.parse(until ?? "") - useNow();
  const when =
    until && (left < SOON ? `Trying again in ${duration(left)}.` : `It goes on at ${moment(until)}.`);
  return (
    <section className="over-box" aria-label="The turn is waiting">
      <div className="over-head">
        <Clock />
        <p className="over-words">
          <Words text={problem.message} />{" "}
          <span className="muted">{when ?? <Words text={onOwnClock(problem.next)} />}</span>
        </p>

        <Button size="sm" onClick={() => attempt(call("retry", { chat }))}>
          Try now
        </Button>
      </div>
    </section>
  );
}
