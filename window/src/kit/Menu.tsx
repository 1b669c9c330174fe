/** Menus are lists of plain items, so that one list serves a button, a right click and the palette. */

import { Check, ChevronRight, Ellipsis, type LucideIcon } from "lucide-react";
import { DropdownMenu, ContextMenu as RadixContext } from "radix-ui";
import {
  Fragment,
  type KeyboardEvent,
  type ReactElement,
  type SyntheticEvent,
  useRef,
  useState,
} from "react";
import { IconButton } from "./Button";
import { usePhone } from "./media";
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

function useMenu() {
  const trigger = useRef<HTMLButtonElement>(null);
  const chosen = useRef<MenuAction["onSelect"]>(undefined);
  const content = {
    className: "floating menu",
    collisionPadding: 8,
    loop: true,
    // An item's work waits until the focus is back on the trigger, so that a dialog or a field can take it next.
    onCloseAutoFocus() {
      const work = chosen.current;
      chosen.current = undefined;
      if (work) queueMicrotask(() => attempt(work));
    },
    // A screen that finishes loading, or a finger that lifts, takes the focus: only a new dialog may keep it.
    onFocusOutside(event: CustomEvent<{ originalEvent: FocusEvent }>) {
      const { target, relatedTarget } = event.detail.originalEvent;
      const left = relatedTarget instanceof HTMLElement && relatedTarget.closest(".menu") && relatedTarget;
      if (
        !left ||
        (target as Element).closest(".modal, .floating") !== trigger.current?.closest(".modal, .floating")
      )
        return;
      event.preventDefault();
      left.focus();
    },
  };
  function choose(item: MenuAction) {
    chosen.current = item.onSelect;
  }
  return { trigger, content, choose };
}

function tidy(items: Items) {
  const given = (typeof items === "function" ? items() : items).filter((item) => !!item);
  const kept = given.filter((item, at) => item !== "separator" || (at > 0 && given[at - 1] !== "separator"));
  return kept.at(-1) === "separator" ? kept.slice(0, -1) : kept;
}

function List({ items, parts, choose }: { items: Items; parts: Parts; choose(item: MenuAction): void }) {
  const { Item, CheckboxItem, Group, Label, Portal, Separator, Sub, SubContent, SubTrigger } = parts;
  const [unfolded, setUnfolded] = useState<string | null>(null);
  const phone = usePhone();
  const times = new Map<string, number>();
  return tidy(items).map((item) => {
    // By its words, so that the item in hand stays the same one when an open menu gains or loses others.
    const words = item === "separator" ? "" : "heading" in item ? item.heading : item.label;
    times.set(words, (times.get(words) ?? 0) + 1);
    const key = `${times.get(words)} ${words}`;
    if (item === "separator") return <Separator key={key} className="menu-separator" />;
    if ("heading" in item) {
      return (
        <Label key={key} className="menu-heading">
          {item.heading}
        </Label>
      );
    }
    const shared = { className: `menu-item ${item.danger ? "menu-danger" : ""}`, disabled: item.disabled };
    if (item.items && phone) {
      // There is no room beside the menu, so the items unfold within it.
      const open = unfolded === key;
      const toggle = (event: Event) => {
        event.preventDefault();
        setUnfolded(open ? null : key);
      };
      return (
        <Fragment key={key}>
          <Item {...shared} aria-expanded={open} onSelect={toggle}>
            <Words item={item} />
          </Item>
          {open && (
            <Group className="menu-unfolded" aria-label={item.label}>
              <List items={item.items} parts={parts} choose={choose} />
            </Group>
          )}
        </Fragment>
      );
    }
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
  const { trigger, content, choose } = useMenu();
  return (
    <DropdownMenu.Root modal={false} open={open} onOpenChange={onOpenChange}>
      <DropdownMenu.Trigger ref={trigger} asChild>
        {children}
      </DropdownMenu.Trigger>
      <DropdownMenu.Portal>
        <DropdownMenu.Content {...content} align={align} side={side} sideOffset={4}>
          <List items={items} parts={DropdownMenu} choose={choose} />
        </DropdownMenu.Content>
      </DropdownMenu.Portal>
    </DropdownMenu.Root>
  );
}

/** Opens on a right click, a long press, the menu key or Shift+F10. */
export function ContextMenu({ items, children }: { items: Items; children: ReactElement }) {
  const { trigger, content, choose } = useMenu();
  return (
    <RadixContext.Root modal={false}>
      <RadixContext.Trigger ref={trigger} asChild onKeyDown={openByKey} onClickCapture={ignoreLift}>
        {children}
      </RadixContext.Trigger>
      <RadixContext.Portal>
        <RadixContext.Content {...content}>
          <List items={items} parts={RadixContext} choose={choose} />
        </RadixContext.Content>
      </RadixContext.Portal>
    </RadixContext.Root>
  );
}

/** The finger that lifts after a long press may still count as a click. */
function ignoreLift(event: SyntheticEvent<HTMLElement>) {
  if (event.currentTarget.dataset.state !== "open") return;
  event.preventDefault();
  event.stopPropagation();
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

/** The menu at the end of a row. `of` names the row. */
export function MoreMenu({ of, items }: { of: string; items: Items }) {
  return (
    <Menu items={items}>
      <IconButton icon={Ellipsis} label={`More for ${of}`} />
    </Menu>
  );
}
