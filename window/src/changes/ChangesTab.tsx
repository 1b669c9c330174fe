/** What a chat changed, file by file, under the ways to land it. */

import {
  ChevronRight,
  ChevronsDownUp,
  ChevronsUpDown,
  FileCheck,
  FolderX,
  History,
  RefreshCw,
} from "lucide-react";
import { useEffect, useState } from "react";
import { type InputOf, useCall, useSidebar } from "../api";
import type { Changes, FileChange } from "../api/operations.gen";
import { announce } from "../api/sidebar";
import { useChat } from "../chats/context";
import { isGoing } from "../chats/log/stream";
import { useAfterTurn } from "../chats/useAfterTurn";
import { count } from "../chats/words";
import { attempt, Empty, Failed, IconButton, Loaded, Select, useStore } from "../kit";
import { DiffCounts } from "../markdown/Diff";
import { panelAsked } from "../panel/state";
import { BranchBar } from "../worktrees/BranchBar";
import { useCheckpoints } from "./checkpoints";
import { FetchedDiff, Hunks } from "./FileDiff";
import { restoreTurn } from "./goingBack";

const OPEN_AT_FIRST = 600;
const AT_A_TIME = 200;
const LETTERS = { added: "A", modified: "M", deleted: "D", renamed: "R" };
type Asked = InputOf<"changes">;

export function ChangesTab() {
  const chat = useChat();
  const inGit = useSidebar().projects.some((each) => each.project === chat.project && each.repository);
  const turns = useCheckpoints(chat.chat).filter((each) => each.restorable);
  const [chosen, setChosen] = useState("chat");
  const wanted = useStore(panelAsked);
  useEffect(() => {
    if (!Number(wanted)) return;
    setChosen(String(wanted));
    panelAsked.set(null);
  }, [wanted]);
  const options = [
    { value: "chat", label: "Whole chat" },
    ...(inGit ? [{ value: "uncommitted", label: "Uncommitted" }] : []),
    ...(chat.worktree ? [{ value: "branch", label: "Commits to merge" }] : []),
    ...turns.toReversed().map(({ turn, changed }) => ({
      value: String(turn),
      label: `Turn ${turn}${changed ? ` · ${count(changed.count, "file")}` : ""}`,
    })),
  ];
  const scope = options.some((each) => each.value === chosen) ? chosen : "chat";
  const asked: Asked = Number(scope)
    ? { chat: chat.chat, turn: Number(scope) }
    : { chat: chat.chat, scope: scope as Asked["scope"] };
  const answer = useCall("changes", asked, { refreshOn: ["checkout"] });
  const refresh = () => announce(["checkout"]);
  useAfterTurn(refresh);
  const [all, setAll] = useState<boolean>();

  return (
    <div className="changes">
      {inGit && <BranchBar />}
      <div className="changes-bar">
        <Select aria-label="Changes to show" value={scope} options={options} onChange={setChosen} />
        {answer.data && !answer.error && answer.data.count > 0 && (
          <span className="changes-total">
            {count(answer.data.count, "file")} <DiffCounts {...answer.data} />
          </span>
        )}
        <IconButton
          icon={all === false ? ChevronsUpDown : ChevronsDownUp}
          label={all === false ? "Open all files" : "Close all files"}
          onClick={() => setAll(all === false)}
        />
        <IconButton icon={RefreshCw} label="Refresh" onClick={refresh} />
      </div>
      <div className="panel-scroll">
        {answer.error?.code === "worktree_removed" ? (
          <Empty icon={FolderX} title="The worktree was removed">
            Its checkpoints went with it. A message to the chat makes it again.
          </Empty>
        ) : answer.error ? (
          <Failed error={answer.error} onRetry={refresh} />
        ) : (
          <Loaded answer={answer}>
            {(changes) => <FileList key={`${scope} ${all}`} {...{ changes, asked, all }} />}
          </Loaded>
        )}
      </div>
    </div>
  );
}

function FileList({ changes, asked, all }: { changes: Changes; asked: Asked; all?: boolean }) {
  const [listed, setListed] = useState(AT_A_TIME);
  if (!changes.count) {
    return (
      <Empty icon={FileCheck} title="No changes">
        Files show here once they differ.
      </Empty>
    );
  }
  let lines = 0;
  return (
    <>
      {changes.files.slice(0, listed).map((file) => {
        lines += file.added + file.removed + 10;
        const open = file.hunks !== null && (all ?? lines <= OPEN_AT_FIRST);
        return <FileSection key={file.path} {...{ file, asked }} from={changes.turn} openAtFirst={open} />;
      })}
      {listed < changes.files.length ? (
        <button type="button" className="diff-more" onClick={() => setListed(listed + AT_A_TIME)}>
          Show more files
        </button>
      ) : (
        changes.count > listed && (
          <p className="file-note">And {count(changes.count - listed, "more file")}</p>
        )
      )}
    </>
  );
}

interface SectionProps {
  file: FileChange;
  asked: Asked;
  /** The turn whose checkpoint the file is compared with. */
  from: number | null;
  openAtFirst: boolean;
}

function FileSection({ file, asked, from, openAtFirst }: SectionProps) {
  const chat = useChat();
  const [open, setOpen] = useState(openAtFirst);
  const cut = file.path.lastIndexOf("/") + 1;
  const paths = file.oldPath ? [file.oldPath, file.path] : [file.path];
  return (
    <section className="file-change" aria-label={file.path}>
      <div className="file-head">
        <button type="button" aria-expanded={open} title={file.path} onClick={() => setOpen(!open)}>
          <ChevronRight size={13} className="chevron" />
          <span className="file-status" data-status={file.status} role="img" aria-label={file.status}>
            {LETTERS[file.status]}
          </span>
          <span className="file-name truncate">{file.path.slice(cut)}</span>
          <span className="file-folder truncate">{file.path.slice(0, cut)}</span>
          <DiffCounts added={file.added} removed={file.removed} />
        </button>
        {from !== null && (
          <IconButton
            icon={History}
            size="sm"
            label={`Restore ${file.path.slice(cut)}`}
            disabled={isGoing(chat)}
            onClick={() => attempt(restoreTurn(chat, from, paths))}
          />
        )}
      </div>
      {open && (file.hunks ? <Hunks file={file} /> : <FetchedDiff asked={asked} path={file.path} />)}
    </section>
  );
}
