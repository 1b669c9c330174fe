import { GitBranch, GitPullRequest } from "lucide-react";
import type { PullRequest } from "../api/operations.gen";
import { useChat } from "../chats/context";
import { Spinner, type Tone } from "../kit";
import { showPanel } from "../panel/state";
import "./worktrees.css";

const CHECKS: Record<string, [string, Tone]> = {
  passing: ["checks pass", "success"],
  failing: ["checks fail", "danger"],
  pending: ["checks running", "warning"],
};

/** At the top of a chat that has a worktree: its branch, which opens Changes, and its pull request. */
export function WorktreeBadge() {
  const { worktree, state } = useChat();
  if (!worktree) return null;
  const preparing = worktree.state !== "ready" && state === "running";
  const words = preparing
    ? "Preparing worktree"
    : worktree.state === "removed"
      ? "Worktree removed"
      : worktree.branch;
  return (
    <>
      <button
        type="button"
        className="badge tone-neutral branch-badge"
        aria-label={`${words}: show changes`}
        title={worktree.kept ?? worktree.path}
        onClick={() => showPanel("changes")}
      >
        {preparing ? <Spinner size={12} /> : <GitBranch size={12} aria-hidden />}
        <span className="truncate">{words}</span>
      </button>
      {worktree.pullRequest && <PullRequestLink request={worktree.pullRequest} />}
    </>
  );
}

export function PullRequestLink({ request: { url, number, state, checks } }: { request: PullRequest }) {
  const live = state === "open" || state === "draft";
  const [said, tone] = (live && checks && CHECKS[checks]) || [
    null,
    state === "merged" ? "accent" : "neutral",
  ];
  const words = [state === "open" && said ? null : state, said].filter(Boolean).join(", ");
  return (
    <a
      className={`badge tone-${tone} branch-badge`}
      aria-label={`Pull request #${number}: ${words}`}
      href={url}
      target="_blank"
      rel="noreferrer"
    >
      <GitPullRequest size={12} aria-hidden />#{number}
      <span className="truncate">{words}</span>
    </a>
  );
}
