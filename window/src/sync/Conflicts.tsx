/** Two machines changed the same thing: both versions, and the choice between them. */

import { call, type OutputOf, useAction, useCall, useSidebar } from "../api";
import { Button, Group, Refusal, Textarea } from "../kit";
import "./sync.css";

type Status = OutputOf<"sync_status">;
type Conflict = Status["conflicts"][number];

export function ConflictsOn({ machine, page }: { machine: string; page: string }) {
  const status = useCall("sync_status", { machine }, { refreshOn: ["sync"] }).data;
  return status && <Conflicts status={status} page={page} />;
}

export function Conflicts({ status, page }: { status: Status; page: string }) {
  return status.conflicts
    .filter((each) => each.page === page)
    .map((each) => <Choice key={each.conflict} machine={status.machine} conflict={each} />);
}

function Choice({ machine, conflict }: { machine: string; conflict: Conflict }) {
  const here = useSidebar().machines.find((each) => each.here)?.name;
  const choose = useAction((keep: "mine" | "theirs") =>
    call("resolve_sync_conflict", { machine, conflict: conflict.conflict, keep }),
  );
  const sides = [
    { keep: "mine", name: machine, text: conflict.mine },
    { keep: "theirs", name: conflict.other, text: conflict.theirs },
  ] as const;
  const involved = sides.some((each) => each.name === here);
  const action = (name: string) =>
    name === here ? "Keep this machine's" : involved ? "Use the other machine's" : `Use ${name}'s`;
  return (
    <div className="sync-conflict">
      <Group
        title={`${conflict.title} changed on two machines`}
        description="Each keeps its own until you choose one for all."
      >
        <div className="sync-sides">
          {(conflict.other === here ? [sides[1], sides[0]] : sides).map(({ keep, name, text }) => (
            <div key={keep} className="sync-side">
              <strong>On {name}</strong>
              <Textarea
                readOnly
                rows={5}
                aria-label={`On ${name}`}
                value={text ?? ""}
                placeholder="Deleted"
              />
              <Button disabled={choose.busy} onClick={() => choose.run(keep)}>
                {action(name)}
              </Button>
            </div>
          ))}
        </div>
        <Refusal error={choose.error} />
      </Group>
    </div>
  );
}
