/** What is asked, and then told, about a worktree when its chat is archived or deleted. */

import { call } from "../api";
import type { Released } from "../api/operations.gen";
import { Button, Dialog, openDialog } from "../kit";
import { toasts } from "../kit/toast";
import "./worktrees.css";

const RULES = {
  archive:
    "Its folder goes if nothing in it is uncommitted, and its branch if that is merged or pushed. Writing to the chat brings the folder back.",
  delete: "It goes only if all its work is committed, and merged or pushed. Otherwise it stays on disk.",
};

/** Resolves to whether to keep the worktree, or to null if the user backed out. */
export async function askToKeep(chat: string, doing: keyof typeof RULES): Promise<boolean | null> {
  const { worktree } = await call("check", { chat, limit: 0 });
  if (!worktree || worktree.state === "removed") return false;
  return new Promise((resolve) =>
    openDialog((close) => {
      const answer = (keep: boolean | null) => () => {
        close();
        resolve(keep);
      };
      const footer = (
        <>
          <Button onClick={answer(true)}>Keep it</Button>
          <Button autoFocus variant="primary" onClick={answer(false)}>
            Remove worktree
          </Button>
        </>
      );
      const description = `This chat works on ${worktree.branch}. ${RULES[doing]}`;
      return (
        <Dialog size="sm" title="Remove the worktree?" {...{ description, footer }} onClose={answer(null)} />
      );
    }),
  );
}

/** What stayed unasked needs reading, so it gets a dialog rather than a toast. Returns whether it did. */
export function tellWhatStayed({ worktrees }: Released): boolean {
  const stayed = worktrees.filter((fate) => !fate.removed || fate.unmerged.length);
  if (!stayed.length) return false;
  toasts.set([]); // On a phone they would cover it.
  const what = stayed.every((fate) => fate.removed) ? "branch" : "worktree";
  openDialog((close) => (
    <Dialog
      title={stayed.length > 1 ? "Some work stays" : `The ${what} stays`}
      footer={
        <Button autoFocus onClick={close}>
          Done
        </Button>
      }
      onClose={close}
    >
      {stayed.map((fate) => (
        <p key={fate.chat} className="fate">
          {fate.message}
        </p>
      ))}
    </Dialog>
  ));
  return true;
}
