/** The rows that checkpoints, worktrees and hooks put in a chat. */

import {
  Files,
  GitBranch,
  GitCommitHorizontal,
  GitMerge,
  History,
  ShieldAlert,
  Undo2,
  Wrench,
} from "lucide-react";
import type { NoticeEntry } from "../api/operations.gen";
import { undoRestore } from "../changes/goingBack";
import { useChat } from "../chats/context";
import { textOf } from "../chats/log/turns";
import type { NoticeKind } from "../chats/steps/noticeKind";
import { attempt, Button, Words } from "../kit";
import { navigate, paths } from "../shell/routes";
import "./worktrees.css";

function Body({ notice: { topic, data } }: { notice: NoticeEntry }) {
  const { chat } = useChat();
  const [command, output, detail, failure] = [data.command, data.output, data.detail, data.failure].map(
    textOf,
  );
  const [other, project, undo] = [data.chat, data.project, data.undo].map(textOf);
  const files = Array.isArray(data.files) ? data.files.map(textOf) : [];
  return (
    <div className="notice-body">
      {detail && (
        <p>
          <Words text={detail} />
        </p>
      )}
      {topic === "shared_checkout" && <p>“{textOf(data.title)}” changed:</p>}
      {topic === "merged" && (
        <p>
          From <code>{textOf(data.branch)}</code>, now at <code>{textOf(data.commit).slice(0, 10)}</code>.
        </p>
      )}
      {files.length > 0 && <pre>{files.join("\n")}</pre>}
      {command && !detail?.includes(command) && <pre>{`$ ${command}\n${output}`.trim()}</pre>}
      {failure && !detail && <p>It {failure}.</p>}
      {other && other !== chat && (
        <Button size="sm" onClick={() => navigate(paths.chat(other))}>
          Open chat
        </Button>
      )}
      {project && (
        <Button size="sm" onClick={() => navigate(paths.project(project))}>
          Project settings
        </Button>
      )}
      {undo && (
        <Button size="sm" onClick={() => attempt(undoRestore(chat, undo))}>
          Undo the restore
        </Button>
      )}
    </div>
  );
}

function Rewound({ notice }: { notice: NoticeEntry }) {
  return notice.data.undo ? <Body notice={notice} /> : <p className="notice-body">No file was changed.</p>;
}

export const worktreeNotices: Record<string, NoticeKind> = {
  checkpoint: { icon: History, standsAlone: true, Body },
  committed: { icon: GitCommitHorizontal, standsAlone: true },
  hooks: { icon: ShieldAlert, Body },
  merged: { icon: GitMerge, standsAlone: true, Body },
  restore: { icon: History, standsAlone: true, Body },
  rewind: { icon: Undo2, standsAlone: true, Body: Rewound },
  shared_checkout: { icon: Files, Body },
  worktree: { icon: GitBranch, standsAlone: true },
  worktree_setup: { icon: Wrench, Body },
};
