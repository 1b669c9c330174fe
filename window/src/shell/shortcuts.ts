/** Every shortcut of the window. The sheet lists them from here; a screen gives one its work with `useShortcut`. */

import { useEffect, useEffectEvent } from "react";
import { isPressed } from "../kit";

/** Browsers keep ⌘N, ⌘T and ⌘W, with or without Shift, so what would use them takes ⌥ as well. */
export const SHORTCUTS = {
  search: { keys: "mod+k", label: "Search and commands", group: "Anywhere" },
  newChat: { keys: "mod+alt+n", label: "New chat", group: "Anywhere" },
  newAgent: { keys: "mod+alt+a", label: "New agent", group: "Anywhere" },
  previous: { keys: "mod+alt+arrowup", label: "Previous in the sidebar", group: "Anywhere" },
  next: { keys: "mod+alt+arrowdown", label: "Next in the sidebar", group: "Anywhere" },
  sidebar: { keys: "mod+b", label: "Narrow or widen the sidebar", group: "Anywhere" },
  settings: { keys: "mod+,", label: "Settings", group: "Anywhere" },
  shortcuts: { keys: "?", label: "Keyboard shortcuts", group: "Anywhere" },
  send: { keys: "enter", label: "Send", group: "In a chat" },
  newLine: { keys: "shift+enter", label: "New line", group: "In a chat" },
  saveText: { keys: "mod+enter", label: "Save Instructions", group: "In a chat" },
  panel: { keys: "mod+shift+r", label: "Side panel", group: "In a chat" },
  plusMenu: { keys: "mod+/", label: "The + menu", group: "In a chat" },
  effort: { keys: "mod+e", label: "Effort", group: "In a chat" },
  previousScope: { keys: "mod+[", label: "Previous scope", group: "In search" },
  nextScope: { keys: "mod+]", label: "Next scope", group: "In search" },
  rowMenu: { keys: "shift+f10", label: "A row's menu", group: "In the sidebar" },
} as const;

export type Shortcut = keyof typeof SHORTCUTS;

/** While a dialog is open, only the shortcuts that say `inDialog` work. */
export function useShortcut(name: Shortcut, act: () => void, { inDialog = false } = {}): void {
  const heard = useEffectEvent((event: KeyboardEvent) => {
    const { keys } = SHORTCUTS[name];
    if (event.defaultPrevented || !isPressed(keys, event)) return;
    const typing =
      event.target instanceof Element && event.target.closest("input, textarea, select, [contenteditable]");
    if (typing && !keys.includes("mod")) return;
    event.preventDefault();
    if (!event.repeat && (inDialog || !document.querySelector(".modal"))) act();
  });
  useEffect(() => {
    const listener = (event: KeyboardEvent) => heard(event);
    addEventListener("keydown", listener);
    return () => removeEventListener("keydown", listener);
  }, []);
}
