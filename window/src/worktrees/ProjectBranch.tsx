/** The project's own branch against its remote, with Update and Push. */

import { Download, GitBranch, Upload } from "lucide-react";
import { call, type Project, useAction, useCall } from "../api";
import type { BranchStatus, Distance } from "../api/operations.gen";
import { Button, Card, Group, Loaded, Refusal, Row } from "../kit";
import { moved } from "./landing";
import "./worktrees.css";

export function apart({ branch, ahead, behind }: Distance): string {
  if (ahead && behind) return `${ahead} ahead of ${branch}, ${behind} behind`;
  return ahead
    ? `${ahead} ahead of ${branch}`
    : behind
      ? `${behind} behind ${branch}`
      : `level with ${branch}`;
}

function standing({ branch, remote, upstream, unreachable }: BranchStatus): string {
  if (!branch) return "The project's checkout isn't on a branch";
  if (!remote) return `${branch} has no remote`;
  const words = `${branch} is ${upstream ? apart(upstream) : `not on ${remote} yet`}`;
  return unreachable ? `${words}, as last seen: ${remote} doesn't answer` : words;
}

/** `brief` is one line, and only when there is something to do. */
export function ProjectBranch({
  project: { project, repository },
  brief,
}: {
  project: Project;
  brief?: boolean;
}) {
  const refresh = { refreshOn: ["checkout"] };
  const known = useCall("branch_status", repository ? { project } : null, refresh);
  const fetched = useCall("branch_status", repository ? { project, fetch: true } : null, refresh);
  const answer = fetched.data && !fetched.loading ? fetched : known;
  const update = useAction(() => moved(call("update_project", { project })));
  const push = useAction(() => moved(call("push_project", { project })));
  const status = answer.data;
  const behind = Boolean(status?.upstream?.behind);
  const ahead = Boolean(status?.remote && status.branch && (status.upstream?.ahead ?? 1));
  const size = brief ? "sm" : "md";
  const buttons = (
    <>
      {behind && (
        <Button size={size} icon={Download} busy={update.busy} onClick={() => update.run()}>
          Update
        </Button>
      )}
      {ahead && (
        <Button size={size} icon={Upload} busy={push.busy} onClick={() => push.run()}>
          Push
        </Button>
      )}
    </>
  );
  const refusal = <Refusal error={(behind && update.error) || (ahead && push.error) || null} />;
  if (!repository) return null;
  if (brief) {
    if (!status || !(ahead || behind)) return null;
    return (
      <>
        <div className="project-branch">
          <span className="branch-facts">{standing(status)}</span>
          {buttons}
        </div>
        {refusal}
      </>
    );
  }
  return (
    <Group title="Branch">
      <Card>
        <Loaded answer={answer} rows={1}>
          {(status) => (
            <Row icon={GitBranch} title={status.branch ?? "Detached"} description={standing(status)}>
              {buttons}
            </Row>
          )}
        </Loaded>
      </Card>
      {refusal}
    </Group>
  );
}
