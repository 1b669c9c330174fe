import { Keyboard, PanelLeftClose, Search, Settings, SquarePen, X } from "lucide-react";
import type { KeyboardEvent } from "react";
import { Link } from "wouter";
import { useSidebar } from "../api";
import { IconButton, Kbd } from "../kit";
import { openPalette } from "../search/Palette";
import { sidebarNarrow } from "../shell/looks";
import { newChatHere } from "../shell/moves";
import { paths } from "../shell/routes";
import { showShortcuts } from "../shell/ShortcutSheet";
import { SHORTCUTS } from "../shell/shortcuts";
import { AgentsGroup } from "./AgentsGroup";
import { ProjectsGroup } from "./ProjectsGroup";
import "./sidebar.css";

/** `onClose` is given in a phone's drawer. */
export function Sidebar({ onClose }: { onClose?(): void }) {
  const { partial } = useSidebar();
  return (
    <nav className="sidebar" aria-label="Sidebar" aria-busy={partial} onKeyDown={moveFocus}>
      <div className="side-top">
        <Link className="side-home" href={paths.home} onClick={onClose}>
          <img src="/icon.svg" alt="" width={20} height={20} />
          Lookout
        </Link>
        <IconButton icon={SquarePen} label="New chat" keys={SHORTCUTS.newChat.keys} onClick={newChatHere} />
        {onClose && <IconButton icon={X} label="Close the sidebar" onClick={onClose} />}
      </div>
      <button type="button" className="side-search" onClick={openPalette}>
        <Search size={14} aria-hidden />
        <span>Search</span>
        {!onClose && <Kbd keys={SHORTCUTS.search.keys} />}
      </button>
      <div className="side-scroll">
        <AgentsGroup />
        <ProjectsGroup />
      </div>
      <div className="side-foot">
        <Link className="button button-ghost" href={paths.settings()} onClick={onClose}>
          <Settings aria-hidden />
          Settings
        </Link>
        {!onClose && (
          <>
            <IconButton
              icon={Keyboard}
              label="Keyboard shortcuts"
              keys={SHORTCUTS.shortcuts.keys}
              onClick={showShortcuts}
            />
            <IconButton
              icon={PanelLeftClose}
              label="Narrow the sidebar"
              keys={SHORTCUTS.sidebar.keys}
              onClick={() => sidebarNarrow.set(true)}
            />
          </>
        )}
      </div>
    </nav>
  );
}

/** The up and down arrows move between rows and headings. */
export function moveFocus(event: KeyboardEvent<HTMLElement>): void {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const stops = [...event.currentTarget.querySelectorAll<HTMLElement>("a[data-row], .side-fold")];
  const at = stops.indexOf(event.target as HTMLElement);
  if (!step || at < 0 || event.altKey || event.metaKey || event.ctrlKey) return;
  event.preventDefault();
  stops[at + step]?.focus();
}
