/** What would move and what would stay, before the user decides. */

import { Check, TriangleAlert } from "lucide-react";
import { useState } from "react";
import { type Agent, call, type OutputOf, useAction, useCall } from "../api";
import { size } from "../chats/words";
import { Button, Callout, Dialog, Loaded, Refusal } from "../kit";
import "./moves.css";

type Plan = OutputOf<"plan_move">;

export function MoveDialog({ agent, to, close }: { agent: Agent; to: string; close(): void }) {
  const plan = useCall("plan_move", { agent: agent.agent, to });
  const move = useAction(() => call("move_agent", { agent: agent.agent, to }).then(close));
  return (
    <Dialog
      title={`Move ${agent.name} to ${to}?`}
      description="It finishes its turn first, and messages to it wait. You can cancel until it lands."
      action="Move"
      submit={move}
      disabled={!plan.data}
      onClose={close}
    >
      <Loaded answer={plan}>{(found) => <Contents plan={found} />}</Loaded>
    </Dialog>
  );
}

function Contents({ plan }: { plan: Plan }) {
  const lines = {
    Folder: size(plan.size.folder),
    Memory: size(plan.size.memory),
    Chats: size(plan.size.chats),
    Routines: plan.size.routines || "None",
    "Secrets and logins": plan.size.secrets || "None",
    "In all": size(plan.size.total),
  };
  return (
    <>
      <dl className="move-sizes">
        {Object.entries(lines).map(([name, value]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
      </dl>
      {plan.projects.length > 0 && (
        <section className="move-projects" aria-label="Projects">
          <p className="muted">Its projects stay behind. Add them in its profile once it has landed.</p>
          {plan.projects.map((project) => (
            <Behind key={project.project} project={project} to={plan.to} />
          ))}
        </section>
      )}
      {plan.warnings.map((warning) => (
        <Callout key={warning} tone="warning" icon={TriangleAlert}>
          {warning}
        </Callout>
      ))}
    </>
  );
}

function Behind({ project, to }: { project: Plan["projects"][number]; to: string }) {
  const [there, setThere] = useState(Boolean(project.there));
  const clone = useAction(async () => {
    await call("match_project", { project: project.project, to, clone: true });
    setThere(true);
  });
  return (
    <>
      <div className="move-project">
        <span className="truncate">{project.name}</span>
        {there ? (
          <span className="muted inline" role="status">
            <Check size={14} aria-hidden /> On {to} too
          </span>
        ) : project.remote ? (
          <Button size="sm" busy={clone.busy} onClick={() => clone.run()}>
            Clone on {to}
          </Button>
        ) : (
          <span className="muted">No remote to clone</span>
        )}
      </div>
      <Refusal error={clone.error} />
    </>
  );
}
