/** An agent's steps between two messages. With Show work off, they take no room until they are asked for. */

import { ChevronRight } from "lucide-react";
import { type KeyboardEvent, useContext, useRef } from "react";
import { useAgent } from "../context";
import type { Stretch, Worked } from "../log/rows";
import { ChangedFiles } from "../steps/ChangedFiles";
import { OpenedContext } from "../steps/opened";
import { StepView } from "../steps/StepView";
import { count, duration } from "../words";

/** Set on the stretches of a turn whose Worked button is on: their lines show, open or not. */
const listed = (key: string) => `listed:${key}`;

const topOf = (element: Element | null) => element?.getBoundingClientRect().top ?? 0;
/** Pixels that a line is below the top of its stretch once it sticks. */
const STUCK = 8;

export function StretchView({ stretch }: { stretch: Stretch }) {
  const { state, set } = useContext(OpenedContext);
  const showWork = useAgent()?.showWork;
  const line = useRef<HTMLButtonElement>(null);
  const open = state.get(stretch.key) ?? false;
  if (!open && !showWork && !state.get(listed(stretch.key))) return <div className="folded" />;

  const close = () => {
    // A line that was sticking to the top would otherwise leave the reader far past its place.
    const whole = line.current?.parentElement;
    if (whole && topOf(line.current) > topOf(whole) + STUCK) whole.scrollIntoView({ block: "start" });
    const stays = showWork || state.get(listed(stretch.key));
    (stays ? line.current : line.current?.closest<HTMLElement>(".transcript-scroll"))?.focus({
      preventScroll: true,
    });
    set({ [stretch.key]: false });
  };
  const onKeyDown = (event: KeyboardEvent) => {
    if (event.key !== "Escape" || !open) return;
    event.preventDefault();
    close();
  };
  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: Esc comes from the controls inside
    <div className="stretch" data-stretch={stretch.key} onKeyDown={onKeyDown}>
      <button
        ref={line}
        type="button"
        className="stretch-line"
        aria-expanded={open}
        onClick={() => (open ? close() : set({ [stretch.key]: true }))}
      >
        <ChevronRight size={13} className="chevron" />
        Worked for {duration(stretch.to - stretch.from)}, {count(stretch.steps.length, "step")}
      </button>
      {open && (
        <div className="stretch-steps">
          {stretch.steps.map((step) => (
            <StepView key={step.key} step={step} />
          ))}
          {stretch.changed.length > 0 && <ChangedFiles id={stretch.key} files={stretch.changed} />}
        </div>
      )}
    </div>
  );
}

/** Moves the keyboard to a stretch that was just opened, so that Esc closes it. */
export function focusStretch(key: string): void {
  document.querySelector<HTMLElement>(`[data-stretch="${key}"] > button`)?.focus();
}

export function WorkedButton({ worked }: { worked: Worked }) {
  const { state, set } = useContext(OpenedContext);
  const last = worked.stretches.at(-1) ?? "";
  const on = state.get(listed(last)) ?? false;
  const toggle = () => {
    const changes = worked.stretches.flatMap((key) => [
      [listed(key), !on],
      [key, !on && key === last],
    ]);
    set(Object.fromEntries(changes));
  };
  return (
    <button
      type="button"
      className="worked"
      aria-expanded={on}
      onClick={toggle}
      onKeyDown={(event) => event.key === "Escape" && on && toggle()}
    >
      Worked for {duration(worked.milliseconds)}
    </button>
  );
}
