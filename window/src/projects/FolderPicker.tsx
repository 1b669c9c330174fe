/** Browses the host's folders. The field is the path: typing narrows the list, and a slash goes in. */

import { ArrowUp, ChevronRight, Folder, FolderGit2, FolderOpen } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import { useCall } from "../api";
import { Badge, Empty, IconButton, Input, Loaded, useListbox } from "../kit";
import "./projects.css";

function withSlash(path: string): string {
  return path.endsWith("/") ? path : `${path}/`;
}

interface Props {
  value: string;
  onChange(path: string): void;
  /** Whose folders, if not those of the machine that serves this window. */
  machine?: string | null;
}

export function FolderPicker({ value, onChange, machine }: Props) {
  const field = useRef<HTMLInputElement>(null);
  const cut = value.lastIndexOf("/") + 1;
  const [inside, typed] = [value.slice(0, cut), value.slice(cut).toLowerCase()];
  const answer = useCall("browse_folders", { machine, path: inside || null, hidden: typed.startsWith(".") });
  const listing = answer.data;

  const [untouched, setUntouched] = useState(!value);
  useEffect(() => {
    if (!untouched || !listing) return;
    setUntouched(false);
    if (!value) onChange(withSlash(listing.path));
  }, [untouched, listing, value, onChange]);

  function enter(path: string) {
    onChange(withSlash(path));
    field.current?.focus();
  }
  const folders = (listing?.folders ?? []).filter(({ name }) => name.toLowerCase().includes(typed));
  // No row is active until an arrow is pressed, so that Enter takes the path as it stands.
  const listbox = useListbox(folders, (folder) => enter(folder.path), value, -1);
  return (
    <div className="stack">
      <div className="inline">
        <IconButton
          icon={ArrowUp}
          label="Up one folder"
          variant="secondary"
          disabled={!listing?.parent}
          onClick={() => listing?.parent && enter(listing.parent)}
        />
        <Input
          {...listbox.input}
          ref={field}
          autoFocus
          aria-label="Folder"
          autoCapitalize="off"
          value={value}
          onChange={(event) => onChange(event.target.value)}
        />
      </div>
      {/* biome-ignore lint/a11y/useAriaPropsSupportedByRole: the role comes with the spread */}
      <div className="folders" aria-label="Folders" {...listbox.list}>
        <Loaded answer={answer} rows={5}>
          {() =>
            folders.length ? (
              folders.map((folder, at) => (
                <div key={folder.path} className="menu-item" {...listbox.option(folder, at)}>
                  {folder.repository ? <FolderGit2 aria-hidden /> : <Folder aria-hidden />}
                  <span className="menu-label truncate">{folder.name}</span>
                  {folder.repository && <Badge>Git</Badge>}
                  <ChevronRight size={14} aria-hidden />
                </div>
              ))
            ) : (
              <Empty
                icon={FolderOpen}
                title={typed ? "No folder here matches" : "No folders inside this one"}
              />
            )
          }
        </Loaded>
      </div>
    </div>
  );
}
