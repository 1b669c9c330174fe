/** What became of a routine's latest times. Quiet checks are kept apart, so that they never bury a run. */

import { History } from "lucide-react";
import { useCall } from "../api";
import type { RoutineRow, Run } from "../api/operations.gen";
import { count } from "../chats/words";
import { Badge, Button, Dialog, Empty, Fold, Loaded, type Tone } from "../kit";
import { navigate, paths } from "../shell/routes";
import { Printed } from "./CheckFields";
import { plainly, timeIn } from "./schedule";

const STATES: Record<Run["state"], [words: string, tone: Tone]> = {
  checking: ["Checking", "accent"],
  waiting: ["Waiting", "accent"],
  running: ["Running", "accent"],
  ran: ["Ran", "success"],
  failed: ["Failed", "danger"],
  stopped: ["Stopped", "neutral"],
  quiet: ["Quiet", "neutral"],
  skipped: ["Skipped", "warning"],
  missed: ["Missed", "warning"],
};

interface Props {
  routine: RoutineRow;
  onClose(): void;
  onLeave?(): void;
}

export function RunHistory({ routine, onClose, onLeave }: Props) {
  const answer = useCall("routine", { routine: routine.routine }, { refreshOn: ["routine"] });
  function open(chat: string) {
    onClose();
    onLeave?.();
    navigate(paths.chat(chat));
  }
  const list = (runs: Run[]) => (
    <ul className="routine-runs">
      {runs.map((run) => (
        <RunLine key={run.run} run={run} zone={routine.zone} onOpen={open} />
      ))}
    </ul>
  );
  return (
    <Dialog title={routine.name} description={plainly(routine.words)} onClose={onClose}>
      <Loaded answer={answer}>
        {({ runs, triesAgain }) => {
          const quiet = runs.filter((run) => run.state === "quiet");
          if (!runs.length) {
            return (
              <Empty icon={History} title="No runs yet">
                Each time shows here as ran, skipped or missed, with the reason.
              </Empty>
            );
          }
          return (
            <>
              {triesAgain && <p className="muted">It tries again on {timeIn(triesAgain, routine.zone)}.</p>}
              {list(runs.filter((run) => run.state !== "quiet"))}
              {quiet.length > 0 && (
                <Fold title={`The latest ${count(quiet.length, "check")} that found nothing`}>
                  {list(quiet)}
                </Fold>
              )}
            </>
          );
        }}
      </Loaded>
    </Dialog>
  );
}

function RunLine({ run, zone, onOpen }: { run: Run; zone: string; onOpen(chat: string): void }) {
  const [words, tone] = STATES[run.state];
  const chat = run.turn ? run.inChat : null;
  return (
    <li>
      <Badge tone={tone}>{words}</Badge>
      <div>
        <p>{timeIn(run.due, zone)}</p>
        <p className="muted routine-note">{notesOf(run, zone)}</p>
        {run.printed && (
          <Fold title="What its check printed" className="routine-note">
            <Printed text={run.printed} />
          </Fold>
        )}
      </div>
      {chat && (
        <Button size="sm" variant="ghost" onClick={() => onOpen(chat)}>
          Open chat
        </Button>
      )}
    </li>
  );
}

function notesOf(run: Run, zone: string): string {
  const { input, cacheRead, cacheWrite, dollars } = run.usage;
  const read = input + cacheRead + cacheWrite;
  const notes = [
    run.reason,
    run.times > 1 && `${run.times.toLocaleString()} times, to ${timeIn(run.lastDue, zone)}`,
    run.late && "late",
    run.origin === "hand" && "by hand",
    run.attempt > 0 && `try ${run.attempt + 1}`,
    run.events > 0 && count(run.events, "event"),
    run.nothingToReport && "nothing to report",
    read > 0 && `read ${count(read, "token")}`,
    dollars && `$${dollars.toFixed(dollars < 0.1 ? 4 : 2)}`,
  ];
  const said = notes.filter(Boolean).join(" · ");
  return said.charAt(0).toUpperCase() + said.slice(1);
}
