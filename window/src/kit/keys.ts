/** Key combinations, written as "mod+shift+r": `mod` is ⌘ on Apple's devices and Ctrl elsewhere. */

const APPLE = /Mac|iPhone|iPad/.test(navigator.platform);
const MODIFIERS = APPLE ? { alt: "⌥", shift: "⇧", mod: "⌘" } : { mod: "Ctrl", alt: "Alt", shift: "Shift" };
const NAMES: Record<string, string> = { arrowup: "↑", arrowdown: "↓", enter: "↵", escape: "Esc" };

export function keysLabel(keys: string): string {
  const parts = keys.split("+");
  const key = parts.at(-1) ?? "";
  const held = Object.entries(MODIFIERS).flatMap(([name, label]) => (parts.includes(name) ? [label] : []));
  return [...held, NAMES[key] ?? key.toUpperCase()].join(APPLE ? "" : "+");
}

export function isPressed(keys: string, event: KeyboardEvent): boolean {
  const parts = keys.split("+");
  const key = parts.at(-1) ?? "";
  const symbol = /^[^a-z]$/.test(key);
  // AltGr types letters, and reads as Ctrl+Alt on Windows.
  if (event.isComposing || (!APPLE && event.getModifierState?.("AltGraph"))) return false;
  return (
    (APPLE ? event.metaKey : event.ctrlKey) === parts.includes("mod") &&
    event.altKey === parts.includes("alt") &&
    // Some layouts need Shift for a symbol.
    (symbol || event.shiftKey === parts.includes("shift")) &&
    // With ⌥, or on a layout that isn't Latin, the letter is only known by its place.
    (event.key?.toLowerCase() === key ||
      (!/^[ -~]$/.test(event.key) && event.code === `Key${key.toUpperCase()}`))
  );
}
