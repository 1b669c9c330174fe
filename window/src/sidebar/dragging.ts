/** Dragging agents and sections. Whatever a drag can do, a menu can too. */

import { type DragEvent, useState } from "react";
import { attempt } from "../kit";

const HOVERS = matchMedia("(hover: hover)").matches;

type Kind = "agent" | "section";
/** A browser shows a drag's data only at the drop, but its types all the way. */
const typeOf = (kind: Kind) => `application/x-lookout-${kind}`;

export function dragged(kind: Kind, id: string) {
  return {
    // On a touch screen a long press belongs to the menu.
    draggable: HOVERS,
    onDragStart({ dataTransfer }: DragEvent) {
      dataTransfer.clearData();
      dataTransfer.setData(typeOf(kind), id);
      dataTransfer.effectAllowed = "move";
    },
  };
}

/** Props for a place that takes drops. `data-drop` names the kind above it, and `data-half` which half. */
export function useDrop(takes: Partial<Record<Kind, (id: string, lowerHalf: boolean) => unknown>>) {
  const [over, setOver] = useState<{ kind: Kind; lower: boolean } | null>(null);
  function claim(event: DragEvent) {
    const kind = (Object.keys(takes) as Kind[]).find((each) =>
      event.dataTransfer.types.includes(typeOf(each)),
    );
    if (!kind) return null;
    event.preventDefault();
    event.stopPropagation();
    const { top, height } = event.currentTarget.getBoundingClientRect();
    return { kind, lower: event.clientY > top + height / 2 };
  }
  return {
    "data-drop": over?.kind,
    "data-half": over ? (over.lower ? "lower" : "upper") : undefined,
    onDragOver(event: DragEvent) {
      const now = claim(event);
      if (now?.kind !== over?.kind || now?.lower !== over?.lower) setOver(now);
    },
    onDragLeave: () => setOver(null),
    onDropCapture: () => setOver(null),
    onDrop(event: DragEvent) {
      const now = claim(event);
      if (now) attempt(() => takes[now.kind]?.(event.dataTransfer.getData(typeOf(now.kind)), now.lower));
    },
  };
}
