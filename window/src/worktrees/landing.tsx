/** The dialogs that take a chat's work onward: commit, merge and pull request. */

import { ExternalLink } from "lucide-react";
import { useState } from "react";
import { call, useAction } from "../api";
import type { BranchStatus, ChatDetail, Proposed } from "../api/operations.gen";
import { announce } from "../api/sidebar";
import { count } from "../chats/words";
import { Callout, Card, Dialog, Field, Input, Row, Switch, Textarea, toast } from "../kit";

export interface LandingProps {
  chat: ChatDetail;
  status: BranchStatus;
  close(): void;
}

/** Tells of something that moved a branch, and has whatever shows one look again. */
export async function moved(work: Promise<{ message: string }>): Promise<void> {
  toast((await work).message);
  announce(["checkout"]);
}

export function CommitDialog({ chat, status, close }: LandingProps) {
  const [message, setMessage] = useState(chat.title);
  const commit = useAction(async () => {
    const made = call("commit_changes", { chat: chat.chat, message });
    await moved(made.then(({ files }) => ({ message: `Committed ${count(files, "file")}` })));
    close();
  });
  const description = `${count(status.uncommitted, "file")}, on ${status.branch ?? "a detached HEAD"}. Your git hooks run.`;
  return (
    <Dialog
      title="Commit"
      description={description}
      action="Commit"
      submit={commit}
      disabled={!message.trim()}
      onClose={close}
    >
      <Field label="Commit message">
        <Textarea autoFocus rows={3} value={message} onChange={(event) => setMessage(event.target.value)} />
      </Field>
    </Dialog>
  );
}

export function MergeDialog({ chat, status: { branch, project }, close }: LandingProps) {
  const merge = useAction(() => moved(call("merge_worktree", { chat: chat.chat })).then(close));
  const into = project?.branch ?? "the project's branch";
  const message = `Merge ${into} into your branch, resolve the conflicts, and commit the result.`;
  const ask = useAction(() => call("steer", { chat: chat.chat, message }).then(close));
  const conflicts = merge.error?.code === "merge_conflict";

  const what = project ? `${count(project.ahead, "commit")} from` : "The commits of";

  return (
    <Dialog
      title={`Merge into ${into}?`}
      description={`${what} ${branch}. The worktree and its branch stay.`}
      action={conflicts ? "Ask the chat to resolve it" : "Merge"}
      submit={{ ...(conflicts ? ask : merge), error: ask.error ?? merge.error }}
      focusAction
      onClose={close}
    />
  );
}

export function PullRequestDialog({ chat, status, close }: LandingProps) {
  const [title, setTitle] = useState(chat.title);
  const [body, setBody] = useState("");
  const [base, setBase] = useState("");
  const [draft, setDraft] = useState(false);
  const [link, setLink] = useState<Proposed>();
  const open = useAction(async () => {
    const answer = await call("open_pull_request", {
      chat: chat.chat,
      title,
      body: body || null,
      base: base.trim() || null,
      draft,
    });
    announce(["checkout"]);
    if (!answer.pullRequest) return setLink(answer);
    toast(`Opened pull request #${answer.pullRequest.number}`);
    close();
  });
  if (link?.compareUrl) {
    const go = (
      <a className="button button-primary button-md" href={link.compareUrl} target="_blank" rel="noreferrer">
        <ExternalLink aria-hidden /> Open it on {new URL(link.compareUrl).hostname}
      </a>
    );
    return (
      <Dialog
        title="The branch is pushed"
        description="Finish the pull request on the site."
        footer={go}
        onClose={close}
      >
        <Callout>{link.note}</Callout>
      </Dialog>
    );
  }
  return (
    <Dialog
      title="Open pull request"
      description={`${status.branch} is pushed to ${status.remote} first.`}
      action="Push and open"
      submit={open}
      onClose={close}
    >
      {status.uncommitted > 0 && (
        <Callout tone="warning">It leaves out {count(status.uncommitted, "uncommitted file")}.</Callout>
      )}
      <Field label="Title">
        <Input autoFocus value={title} maxLength={250} onChange={(event) => setTitle(event.target.value)} />
      </Field>
      <Field label="Description" hint="Left empty, it lists the commits.">
        <Textarea rows={4} value={body} onChange={(event) => setBody(event.target.value)} />
      </Field>
      <Card>
        <Row title="Base branch">
          <Input
            placeholder="The one it started from"
            autoCapitalize="off"
            spellCheck={false}
            value={base}
            onChange={(event) => setBase(event.target.value)}
          />
        </Row>
        <Row title="Draft">
          <Switch checked={draft} onChange={setDraft} />
        </Row>
      </Card>
    </Dialog>
  );
}
