import { FileDiff } from "lucide-react";
import { useOpen } from "../chats/context";
import { isGoing } from "../chats/log/stream";
import { StepLine } from "../chats/steps/StepLine";
import { count } from "../chats/words";
import { attempt, Button } from "../kit";
import { DiffCounts } from "../markdown/Diff";
import { showPanel } from "../panel/state";
import { useCheckpoints } from "./checkpoints";
import { FetchedDiff } from "./FileDiff";
import { restoreTurn } from "./goingBack";

const SHOWN = 8;

/** The card that ends a turn, from its checkpoint. */
export function TurnCard({ id, turn }: { id: string; turn: number }) {
  const { chat, agent } = useOpen();
  const changed = useCheckpoints(chat.chat).find((each) => each.turn === turn)?.changed;
  if (!changed) return null;
  const shown = agent ? changed.files.length : SHOWN; // An agent's chat has no Changes tab to see the rest in.
  return (
    <div className="changed-files">
      <div className="turn-card-head">
        <span className="changed-title">Changed {count(changed.count, "file")}</span>
        {!agent && (
          <Button variant="ghost" size="sm" onClick={() => showPanel("changes", String(turn))}>
            Review
          </Button>
        )}
        <Button
          variant="ghost"
          size="sm"
          disabled={isGoing(chat)}
          onClick={() => attempt(restoreTurn(chat, turn))}
        >
          Restore
        </Button>
      </div>
      {changed.files.slice(0, shown).map((file) => (
        <StepLine
          key={file.path}
          id={`${id}:${file.path}`}
          icon={FileDiff}
          words={file.path}
          aside={<DiffCounts added={file.added} removed={file.removed} />}
        >
          <FetchedDiff asked={{ chat: chat.chat, turn }} path={file.path} />
        </StepLine>
      ))}
      {changed.count > shown && <p className="file-note">And {count(changed.count - shown, "more file")}</p>}
    </div>
  );
}
