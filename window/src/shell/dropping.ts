/** What is dropped on the window: files go to the message box, and a folder is offered as a project. */

import { useEffect, useEffectEvent } from "react";
import { createStore, toast, useStore } from "../kit";
import { addDropped } from "../projects/adding";
import type { Dropped } from "../projects/dropped";

const held = createStore(false);
let takeFiles: ((files: File[]) => void) | null = null;

/** For the message box. Returns whether something is being held over the window. */
export function useDroppedFiles(onFiles: (files: File[]) => void): boolean {
  const dropped = useEffectEvent(onFiles);
  useEffect(() => {
    const mine = (files: File[]) => dropped(files);
    takeFiles = mine;
    return () => {
      if (takeFiles === mine) takeFiles = null;
    };
  }, []);
  return useStore(held);
}

/** Left to itself, a browser would leave the window to show what was dropped. */
export function useDrops(): void {
  useEffect(() => {
    const done = new AbortController();
    const on = (
      name: "dragenter" | "dragover" | "dragleave" | "drop",
      act: (event: DragEvent, data: DataTransfer) => void,
    ) => {
      const listener = (event: DragEvent) => {
        if (!event.dataTransfer?.types.includes("Files")) return;
        if (event.target instanceof HTMLInputElement && event.target.type === "file") return;
        event.preventDefault();
        act(event, event.dataTransfer);
      };
      window.addEventListener(name, listener, { signal: done.signal });
    };
    on("dragenter", () => held.set(true));
    on("dragover", () => held.set(true));
    on("dragleave", (event) => held.set(event.relatedTarget !== null));
    on("drop", (_, data) => {
      held.set(false);
      take(data);
    });
    // A drag that is called off may end with no event of its own. The pointer is silent until then.
    window.addEventListener("pointermove", () => held.get() && held.set(false), { signal: done.signal });
    return () => done.abort();
  }, []);
}

function take(data: DataTransfer): void {
  const items = [...data.items].filter((item) => item.kind === "file");
  const folder = items.length === 1 ? items[0]?.webkitGetAsEntry() : null;
  if (folder?.isDirectory) addDropped({ name: folder.name, path: pathIn(data) });
  else if (takeFiles) takeFiles([...data.files]);
  else
    toast("Nothing here takes these", {
      detail: "Drop files on a chat to attach them, or one folder to add it as a project.",
    });
}

/** Only some browsers say where it is. */
function pathIn(data: DataTransfer): Dropped["path"] {
  const path = /^file:\/\/(?:localhost)?(\/[^\r\n]*)/m.exec(data.getData("text/uri-list"))?.[1];
  try {
    return path && decodeURIComponent(path);
  } catch {
    return undefined;
  }
}
