/** The top of the Changes tab: where the chat's branch stands, and the ways onward. */

import {
  Ellipsis,
  GitBranch,
  GitCommitHorizontal,
  GitMerge,
  GitPullRequest,
  RefreshCw,
  Upload,
} from "lucide-react";
import type { ComponentType } from "react";
import { call, useCall, useSidebar } from "../api";
import { useChat } from "../chats/context";
import { isGoing } from "../chats/log/stream";
import { count } from "../chats/words";
import { Button, IconButton, Menu, type MenuItem, openDialog } from "../kit";
import { PullRequestLink } from "./Badges";
import { CommitDialog, type LandingProps, MergeDialog, moved, PullRequestDialog } from "./landing";
import { apart, ProjectBranch } from "./ProjectBranch";

export function BranchBar() {
  const chat = useChat();
  const project = useSidebar().projects.find((each) => each.project === chat.project);
  const { data: status } = useCall("branch_status", { chat: chat.chat }, { refreshOn: ["checkout"] });
  if (!status) return null;
  const { worktree } = chat;
  const show = (Form: ComponentType<LandingProps>) => () =>
    openDialog((close) => <Form {...{ chat, status, close }} />);
  const request = worktree?.pullRequest;
  const inOwnCheckout = project && `${chat.folder}/`.startsWith(`${project.folder}/`);
  const more: MenuItem[] = [
    {
      label: `Push to ${status.remote}`,
      icon: Upload,
      onSelect: () => moved(call("push_worktree", { chat: chat.chat })),
    },
    request?.state === "open" || request?.state === "draft"
      ? {
          label: "Refresh checks",
          icon: RefreshCw,
          onSelect: () => call("pull_request", { chat: chat.chat }),
        }
      : { label: "Open pull request", icon: GitPullRequest, onSelect: show(PullRequestDialog) },
  ];
  const facts = [
    status.project && apart(status.project),
    worktree && status.upstream && (status.upstream.ahead ? `${status.upstream.ahead} to push` : "pushed"),
    status.uncommitted ? count(status.uncommitted, "uncommitted file") : "nothing uncommitted",
  ];
  return (
    <div className="branch-bar">
      <div className="branch-name">
        <GitBranch size={14} aria-hidden />
        <span className="truncate">{status.branch ?? "Not on a branch"}</span>
        {request && <PullRequestLink request={request} />}
      </div>
      <p className="branch-facts">{facts.filter(Boolean).join(" · ")}</p>
      {request?.checks === "failing" && (
        <p className="branch-failing">Failing: {request.failing.join(", ")}</p>
      )}
      {(worktree || status.uncommitted > 0) && (
        <div className="branch-actions">
          {status.uncommitted > 0 && (
            <Button
              variant="primary"
              icon={GitCommitHorizontal}
              disabled={isGoing(chat)}
              onClick={show(CommitDialog)}
            >
              Commit
            </Button>
          )}
          {worktree && (
            <Button
              variant={!status.uncommitted && status.project?.ahead ? "primary" : "secondary"}
              icon={GitMerge}
              onClick={show(MergeDialog)}
            >
              Merge branch
            </Button>
          )}
          {worktree && status.remote && (
            <Menu items={more}>
              <IconButton icon={Ellipsis} variant="secondary" label="Push or open a pull request" />
            </Menu>
          )}
        </div>
      )}
      {project && status.remote && (worktree || inOwnCheckout) && <ProjectBranch project={project} brief />}
    </div>
  );
}
