/** A list that is steered from a text field: arrows move through it and Enter picks, while typing goes on. */

import { type KeyboardEvent, useEffect, useId, useState } from "react";

/** The active row goes back to `start` whenever `resetOn` changes. */
export function useListbox<Item>(
  items: readonly Item[],
  onPick: (item: Item) => void,
  resetOn: string,
  start = 0,
) {
  const id = useId();
  const [moved, setMoved] = useState<{ on: string; to: number } | null>(null);
  const active = Math.min(moved?.on === resetOn ? moved.to : start, items.length - 1);
  const activeId = active >= 0 ? `${id}-${active}` : undefined;
  useEffect(() => {
    if (activeId) document.getElementById(activeId)?.scrollIntoView({ block: "nearest" });
  }, [activeId]);

  function onKeyDown(event: KeyboardEvent) {
    if (event.nativeEvent.isComposing) return;
    const item = items[active];
    if (event.key === "ArrowDown") setMoved({ on: resetOn, to: (active + 1) % items.length || 0 });
    else if (event.key === "ArrowUp") setMoved({ on: resetOn, to: (active > 0 ? active : items.length) - 1 });
    else if (event.key === "Enter" && item !== undefined) onPick(item);
    else return;
    event.preventDefault();
  }

  return {
    input: {
      role: "combobox",
      "aria-expanded": items.length > 0,
      "aria-controls": id,
      "aria-activedescendant": activeId,
      autoComplete: "off",
      spellCheck: false,
      onKeyDown,
    },
    list: { id, role: items.length ? "listbox" : "group" },
    option: (item: Item, at: number) => ({
      id: `${id}-${at}`,
      role: "option",
      "aria-selected": at === active,
      "data-highlighted": at === active || undefined,
      onPointerMove: () => at !== active && setMoved({ on: resetOn, to: at }),
      onMouseDown: (event: { preventDefault(): void }) => event.preventDefault(),
      onClick: () => onPick(item),
    }),
  };
}

/** Whether every word that was typed is somewhere in the text. */
export function matches(query: string, text: string): boolean {
  const within = text.toLowerCase();
  return query
    .toLowerCase()
    .split(/\s+/)
    .every((word) => within.includes(word));
}
