import { CircleAlert, CircleStop } from "lucide-react";
import { call } from "../../api";
import { attempt, Button } from "../../kit";
import { detailsOf, endedShort, useStopPanelShows } from "../cards/stops";
import { useChat } from "../context";
import type { Stop } from "../log/turns";
import { Labelled } from "../steps/Labelled";
import { StepLine } from "../steps/StepLine";
import { senderWords } from "./Message";

/** Where a turn stopped. The panel over the message box says it first, and this once that is gone. */
export function StopRow({ stop }: { stop: Stop }) {
  const chat = useChat();
  const { problem, by, turn } = stop.entry;
  const current = turn === chat.turn && stop.latest && endedShort(chat);
  const inPanel = useStopPanelShows(chat) && current;
  if (inPanel && stop.times === 1) return <div className="folded" />;
  return (
    <div className="stop-row">
      {problem ? (
        <StepLine id={stop.key} icon={CircleAlert} tone="failed" words={`Stopped: ${problem.message}`}>
          <Labelled
            values={{
              cause: problem.message,
              ...detailsOf(problem),
              failed: stop.times > 1 ? `${stop.times} times` : null,
            }}
          />
        </StepLine>
      ) : (
        <StepLine
          id={stop.key}
          icon={CircleStop}
          words={!by ? "Stopped" : by.kind === "user" ? "You stopped it" : `Stopped by ${senderWords(by)}`}
        />
      )}
      {current && !inPanel && (
        <Button size="sm" onClick={() => attempt(call("retry", { chat: chat.chat }))}>
          {problem ? "Retry" : "Continue"}
        </Button>
      )}
    </div>
  );
}
