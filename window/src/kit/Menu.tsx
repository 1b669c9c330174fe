/** Menus are lists of plain items, so that one list serves a button, a right click and the palette. */

import { Check, ChevronRight, type LucideIcon } from "lucide-react";
import { DropdownMenu, ContextMenu as RadixContext } from "radix-ui";
import { type KeyboardEvent, type ReactElement, useRef } from "react";
import { Kbd } from "./Tooltip";
import { attempt } from "./toast";
import "./floating.css";

export interface MenuAction {
  label: string;
  icon?: LucideIcon;
  /** Quiet words at the end, such as the current value. */
  hint?: string;
  keys?: string;
  checked?: boolean;
  disabled?: boolean;
  danger?: boolean;
  /** Runs once the menu has closed. If it rejects, a toast says why. */
  onSelect?(): unknown;
  items?: MenuItem[];
}

/** What is false or null is left out, and so is a separator with nothing to separate. */
export type MenuItem = MenuAction | { heading: string } | "separator" | false | null | undefined;

/** A function is called only while the menu is open. */
type Items = MenuItem[] | (() => MenuItem[]);
type Parts = typeof DropdownMenu | typeof RadixContext;

/** An item's work waits until the focus is back on the trigger, so that a dialog or a field can take it next. */
function useChoice() {
  const chosen = useRef<MenuAction["onSelect"]>(undefined);
  return {
    choose: (item: MenuAction) => {
      chosen.current = item.onSelect;
    },
    closed: () => {
      const work = chosen.current;
      chosen.current = undefined;
      if (work) queueMicrotask(() => attempt(work));
    },
  };
}

function tidy(items: Items) {
  const given = (typeof items === "function" ? items() : items).filter((item) => !!item);
  const kept = given.filter((item, at) => item !== "separator" || (at > 0 && given[at - 1] !== "separator"));
  return kept.at(-1) === "separator" ? kept.slice(0, -1) : kept;
}

function List({ items, parts, choose }: { items: Items; parts: Parts; choose(item: MenuAction): void }) {
  const { Item, CheckboxItem, Label, Portal, Separator, Sub, SubContent, SubTrigger } = parts;
  return tidy(items).map((item, at) => {
    const key = `item-${at}`;
    if (item === "separator") return <Separator key={key} className="menu-separator" />;
    if ("heading" in item) {
      return (
        <Label key={key} className="menu-heading">
          {item.heading}
        </Label>
      );
    }
    const shared = { className: `menu-item ${item.danger ? "menu-danger" : ""}`, disabled: item.disabled };
    if (item.items) {
      return (
        <Sub key={key}>
          <SubTrigger {...shared}>
            <Words item={item} />
          </SubTrigger>
          <Portal>
            <SubContent
              className="floating menu menu-sub"
              sideOffset={4}
              alignOffset={-4}
              collisionPadding={8}
            >
              <List items={item.items} parts={parts} choose={choose} />
            </SubContent>
          </Portal>
        </Sub>
      );
    }
    const Kind = item.checked === undefined ? Item : CheckboxItem;
    return (
      <Kind key={key} {...shared} checked={item.checked} onSelect={() => choose(item)}>
        <Words item={item} />
      </Kind>
    );
  });
}

function Words({ item }: { item: MenuAction }) {
  return (
    <>
      {item.icon && <item.icon aria-hidden />}
      <span className="menu-label truncate">{item.label}</span>
      {item.hint && <span className="menu-hint truncate">{item.hint}</span>}
      {item.keys && (
        <span aria-hidden>
          <Kbd keys={item.keys} />
        </span>
      )}
      {item.checked && <Check aria-hidden />}
      {item.items && <ChevronRight size={14} aria-hidden />}
    </>
  );
}

interface MenuProps {
  items: Items;
  /** The button that opens it. */
  children: ReactElement;
  align?: "start" | "center" | "end";
  side?: "top" | "right" | "bottom" | "left";
  open?: boolean;
  onOpenChange?(open: boolean): void;
}

export function Menu({ items, children, align = "end", side, open, onOpenChange }: MenuProps) {
  const { choose, closed } = useChoice();
  return (
    <DropdownMenu.Root modal={false} open={open} onOpenChange={onOpenChange}>
      <DropdownMenu.Trigger asChild>{children}</DropdownMenu.Trigger>
      <DropdownMenu.Portal>
        <DropdownMenu.Content
          className="floating menu"
          {...{ align, side }}
          sideOffset={4}
          collisionPadding={8}
          loop
          onCloseAutoFocus={closed}
        >
          <List items={items} parts={DropdownMenu} choose={choose} />
        </DropdownMenu.Content>
      </DropdownMenu.Portal>
    </DropdownMenu.Root>
  );
}

/** Opens on a right click, a long press, the menu key or Shift+F10. */
export function ContextMenu({ items, children }: { items: Items; children: ReactElement }) {
  const { choose, closed } = useChoice();
  return (
    <RadixContext.Root modal={false}>
      <RadixContext.Trigger asChild onKeyDown={openByKey}>
        {children}
      </RadixContext.Trigger>
      <RadixContext.Portal>
        <RadixContext.Content className="floating menu" collisionPadding={8} loop onCloseAutoFocus={closed}>
          <List items={items} parts={RadixContext} choose={choose} />
        </RadixContext.Content>
      </RadixContext.Portal>
    </RadixContext.Root>
  );
}

/** Browsers on a Mac have no key for a context menu. */
function openByKey(event: KeyboardEvent<HTMLElement>) {
  if (event.key !== "ContextMenu" && !(event.key === "F10" && event.shiftKey)) return;
  event.preventDefault();
  event.stopPropagation();
  const { left, bottom } = event.currentTarget.getBoundingClientRect();
  const at = { clientX: left + 24, clientY: bottom - 4 };
  event.currentTarget.dispatchEvent(
    new MouseEvent("contextmenu", { bubbles: true, cancelable: true, ...at }),
  );
}
