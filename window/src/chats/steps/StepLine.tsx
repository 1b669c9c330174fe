import { ChevronRight, type LucideIcon } from "lucide-react";
import { type ReactNode, useRef } from "react";
import { useOpened } from "./opened";
import "./steps.css";

interface Props {
  /** Unique in the chat: whether the line is open is kept under it. */
  id: string;
  icon: LucideIcon;
  words: string;
  subject?: string;
  aside?: ReactNode;
  tone?: "running" | "failed";
  openAtFirst?: boolean;
  /** Shown while the line is closed. */
  glimpse?: ReactNode;
  children?: ReactNode;
}

/** One quiet line of a chat, which opens to its children if it has any. */
export function StepLine({
  id,
  icon: Icon,
  words,
  subject,
  aside,
  tone,
  openAtFirst,
  glimpse,
  children,
}: Props) {
  const [open, setOpen] = useOpened(id, openAtFirst);
  const whole = useRef<HTMLDivElement>(null);
  function toggle() {
    setOpen(!open);
    // Near the end of the chat, a short body would open out of sight. The list takes a moment to measure it.
    if (!open) setTimeout(() => reveal(whole.current), 80);
  }
  const line = (
    <>
      <Icon size={14} />
      <span className="step-words">{words}</span>
      {subject && <code className="step-subject">{subject}</code>}
      {aside && <span className="step-aside">{aside}</span>}
    </>
  );
  return (
    <div ref={whole} className="step" data-tone={tone}>
      {children ? (
        <button type="button" className="step-line" aria-expanded={open} onClick={toggle}>
          {line}
          <ChevronRight size={13} className="chevron" />
        </button>
      ) : (
        <div className="step-line">{line}</div>
      )}
      {open && children ? <div className="step-body">{children}</div> : glimpse}
    </div>
  );
}

function reveal(step: HTMLElement | null): void {
  if (step && step.offsetHeight < innerHeight / 2) step.scrollIntoView({ block: "nearest" });
}
