import { ChevronRight, Ellipsis } from "lucide-react";
import type { ComponentProps, ReactNode } from "react";
import type { Agent, Chat } from "../api";
import { ContextMenu, IconButton, Menu, type MenuItem } from "../kit";
import { needsYou } from "./status";

interface Props extends ComponentProps<"div"> {
  name: string;
  /** Quiet words after the name. */
  note?: string | null;
  leading?: ReactNode;
  folded: boolean;
  onFold(): void;
  /** What is under it. While it is folded, it shows their marks. */
  rows: (Agent | Chat)[];
  items(): MenuItem[];
}

/** The line over a group, a section or a project. Its children are buttons at its end. */
export function Heading({
  name,
  note,
  leading,
  folded,
  onFold,
  rows,
  items,
  className = "",
  children,
  ...rest
}: Props) {
  const urgent = rows.some(needsYou);
  const marked = folded && (urgent || rows.some((row) => row.unread));
  return (
    <ContextMenu items={items}>
      <div className={`side-heading ${className}`} data-needs-you={urgent || undefined} {...rest}>
        <button type="button" className="side-fold" aria-expanded={!folded} onClick={onFold}>
          {leading}
          <span className="truncate">{name}</span>
          {note && <span className="side-machine truncate">{note}</span>}
          <ChevronRight size={12} className="side-chevron" aria-hidden />
          {marked && <span className="unread" role="img" aria-label={urgent ? "Needs you" : "Unread"} />}
        </button>
        <Menu items={items} align="start">
          <IconButton icon={Ellipsis} size="sm" className="side-quiet" label={`Menu of ${name}`} />
        </Menu>
        {children}
      </div>
    </ContextMenu>
  );
}
