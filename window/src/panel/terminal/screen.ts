/** An xterm.js screen joined to a terminal on the host. */

import { FitAddon } from "@xterm/addon-fit";
import { Terminal } from "@xterm/xterm";
import "@xterm/xterm/css/xterm.css";
import type { Refused } from "../../api";
import type { TerminalUpdate } from "../../api/operations.gen";
import { isPressed, toastError } from "../../kit";
import { SHORTCUTS } from "../../shell";

interface Size {
  columns: number;
  rows: number;
}

/** The operations of one terminal. */
export interface Line {
  open(size: Size): Promise<unknown>;
  resize(size: Size): Promise<unknown>;
  type(text: string): Promise<unknown>;
  watch(watcher: { onEvent(update: TerminalUpdate): void; onError(error: Refused): void }): () => void;
}

interface Listeners {
  onExit(code: number): void;
  onError(error: Refused): void;
}

/** With `start`, a shell is started unless one runs. Returns the way to let go of it; the shell goes on. */
export function attach(element: HTMLElement, line: Line, start: boolean, listeners: Listeners) {
  const style = getComputedStyle(element);
  const screen = new Terminal({
    fontFamily: style.fontFamily,
    fontSize: Number.parseFloat(style.fontSize),
    lineHeight: 1.2,
    minimumContrastRatio: 4.5,
    scrollback: 5000,
    theme: { background: style.backgroundColor, foreground: style.color, cursor: style.color },
  });
  const fit = new FitAddon();
  screen.loadAddon(fit);
  screen.open(element);
  fit.fit();
  // These two lead out of the terminal, which takes every other key.
  screen.attachCustomKeyEventHandler(
    (event) => !isPressed("shift+tab", event) && !isPressed(SHORTCUTS.panel.keys, event),
  );

  let state: "waiting" | "replaying" | "live" | "over" = "waiting";
  const size = () => ({ columns: screen.cols, rows: screen.rows });
  const resize = () => line.resize(size()).catch(() => undefined);
  const type = inOrder(line.type);
  // A replay holds old questions to the terminal, and the shell must not get their answers again.
  screen.onData((text) => state === "live" && type(text));
  screen.onResize(() => state === "live" && resize());
  const sizes = new ResizeObserver(() => fit.fit());
  sizes.observe(element);

  let stop: (() => void) | undefined;
  const follow = () => {
    if (state === "over") return;
    stop = line.watch({
      onEvent({ text, reset, exitCode }) {
        if (reset) {
          state = "replaying";
          screen.reset();
          resize();
        }
        screen.write(text, () => {
          if (reset && state === "replaying") state = "live";
        });
        if (exitCode === null) return;
        state = "over";
        listeners.onExit(exitCode);
      },
      onError: listeners.onError,
    });
  };
  if (start) line.open(size()).then(follow, listeners.onError);
  else follow();

  return {
    focus: () => screen.focus(),
    detach() {
      state = "over";
      stop?.();
      sizes.disconnect();
      screen.dispose();
    },
  };
}

/** Calls may overtake each other, so one goes at a time and takes all that was typed meanwhile. */
function inOrder(send: (text: string) => Promise<unknown>): (text: string) => void {
  let [waiting, sending] = ["", false];
  return async (text) => {
    waiting += text;
    if (sending) return;
    sending = true;
    while (waiting) {
      const batch = waiting;
      waiting = "";
      await send(batch).catch(toastError);
    }
    sending = false;
  };
}
