/** The chat's folder: one folder at a time, or one file, under the way to it. */

import { ExternalLink, File, FileSymlink, Folder, FolderOpen, FolderSymlink, RefreshCw } from "lucide-react";
import { Fragment, type ReactNode, useRef, useState } from "react";
import { type Answer, call, useCall } from "../../api";
import type { FileEntry, Listing } from "../../api/operations.gen";
import { useChat, useOpen } from "../../chats/context";
import { useAfterTurn } from "../../chats/useAfterTurn";
import { baseName, count, size } from "../../chats/words";
import { attempt, Button, Empty, Failed, IconButton, Loaded } from "../../kit";
import { elsewhere } from "../../machines/place";
import { FileView } from "./FileView";
import "./files.css";

export function Files() {
  const { chat } = useChat();
  const [place, setPlace] = useState({ path: "", file: false });
  const { path } = place;
  const listing = useCall("files", place.file ? null : { chat, path });
  const file = useCall("file", place.file ? { chat, path } : null);
  const reload = place.file ? file.reload : listing.reload;
  useAfterTurn(reload);
  const body = useRef<HTMLDivElement>(null);
  const go = (to: string, isFile = false) => {
    setPlace({ path: to, file: isFile });
    body.current?.focus();
  };
  const reveal = (action: "reveal" | "open") => attempt(call("reveal", { chat, path, action }));
  const desktop = useCall("desktop", elsewhere(useChat().machine) ? null : {}).data;
  const show = desktop?.available
    ? { label: `Show in ${desktop.fileManager}`, onClick: () => reveal("reveal") }
    : null;

  return (
    <>
      <div className="files-bar">
        <Trail path={path} onGo={go} />
        <IconButton icon={RefreshCw} label="Refresh" size="sm" onClick={reload} />
        {show && place.file && (
          <IconButton icon={ExternalLink} label="Open in its app" size="sm" onClick={() => reveal("open")} />
        )}
        {show && <IconButton icon={FolderOpen} size="sm" {...show} />}
      </div>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls by keyboard */}
      <div ref={body} className="panel-scroll" tabIndex={0}>
        {!place.file ? (
          <Entries
            listing={listing}
            onGo={go}
            show={show && <Button onClick={show.onClick}>{show.label}</Button>}
          />
        ) : file.error ? (
          <Failed error={file.error} onRetry={reload} />
        ) : (
          <Loaded answer={file}>{(content) => <FileView key={path} file={content} />}</Loaded>
        )}
      </div>
    </>
  );
}

function Trail({ path, onGo }: { path: string; onGo(path: string): void }) {
  const { chat } = useOpen();
  const parts = path ? path.split("/") : [];
  const names = [chat.agent ? "Home" : chat.worktree ? "Worktree" : baseName(chat.folder), ...parts];
  return (
    <nav className="trail" aria-label="Folders">
      {names.map((name, depth) => {
        const to = parts.slice(0, depth).join("/");
        return (
          <Fragment key={to}>
            {depth > 0 && <span aria-hidden>/</span>}
            {depth < parts.length ? (
              <button type="button" className="truncate" onClick={() => onGo(to)}>
                {name}
              </button>
            ) : (
              <strong className="truncate">{name}</strong>
            )}
          </Fragment>
        );
      })}
    </nav>
  );
}

interface EntriesProps {
  listing: Answer<Listing>;
  onGo(path: string, file: boolean): void;
  /** The button that shows the folder on this machine's desktop, if there is one. */
  show: ReactNode;
}

function Entries({ listing, onGo, show }: EntriesProps) {
  const { agent } = useOpen();
  if (listing.error) return <Failed error={listing.error} onRetry={listing.reload} />;
  return (
    <Loaded answer={listing} rows={5}>
      {({ entries, more, path }) =>
        entries.length ? (
          <ul className="file-list">
            {entries.map((entry) => (
              <li key={entry.path}>
                <EntryRow entry={entry} onGo={onGo} />
              </li>
            ))}
            {more > 0 && <li className="file-row muted">And {count(more, "more", "more")}</li>}
          </ul>
        ) : agent && path === "." ? (
          <Empty icon={Folder} title="Its home is empty" action={show}>
            A file that {agent.name} saves without naming a folder lands here.
          </Empty>
        ) : (
          <Empty icon={Folder} title="This folder is empty" />
        )
      }
    </Loaded>
  );
}

function EntryRow({ entry, onGo }: { entry: FileEntry; onGo: EntriesProps["onGo"] }) {
  const { kind, name, path } = entry;
  const Icon = { file: File, folder: Folder, "link-outside": FolderSymlink, broken: FileSymlink }[kind];
  const note = {
    file: size(entry.size ?? 0),
    folder: "",
    "link-outside": "Links to a folder outside",
    broken: "Broken link",
  }[kind];
  const words = (
    <>
      <Icon aria-hidden />
      <span className="truncate">{name}</span>
      <small>{note}</small>
    </>
  );
  if (kind !== "file" && kind !== "folder") return <div className="file-row muted">{words}</div>;
  return (
    <button type="button" className="file-row" onClick={() => onGo(path, kind === "file")}>
      {words}
    </button>
  );
}
