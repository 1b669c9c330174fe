/** What a list shows when it has no rows to show. */

import { CircleAlert, CloudOff, Info, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { Button, Spinner } from "./Button";
import type { Problem } from "./problem";
import "./states.css";

/** The host's sentences, in which backticks mark a command or a name. */
export function Words({ text }: { text: string }) {
  // biome-ignore lint/suspicious/noArrayIndexKey: the pieces of one string never change places
  return text.split(/`([^`]+)`/).map((piece, at) => (at % 2 ? <code key={at}>{piece}</code> : piece));
}

interface EmptyProps {
  icon?: LucideIcon;
  title: string;
  /** A sentence on what would be here. */
  children?: ReactNode;
  action?: ReactNode;
}

export function Empty({ icon: Icon, title, children, action }: EmptyProps) {
  return (
    <div className="state">
      {Icon && (
        <span className="state-icon">
          <Icon size={18} aria-hidden />
        </span>
      )}
      <p className="state-title">{title}</p>
      {children && <p className="muted">{children}</p>}
      {action && <div className="state-action inline">{action}</div>}
    </div>
  );
}

/** With `rows`, the outline of a list. It fades in late, so that a quick answer shows no flicker. */
export function Loading({ label = "Loading", rows }: { label?: string; rows?: number }) {
  return (
    <div className={`loading ${rows ? "skeleton" : "state"}`} role="status" aria-label={label}>
      {rows ? [...Array(rows).keys()].map((row) => <span key={row} />) : <Spinner size={18} />}
    </div>
  );
}

interface FailedProps {
  error: Pick<Problem, "message" | "next"> & { code?: string };
  onRetry?(): void;
}

export function Failed({ error, onRetry }: FailedProps) {
  const offline = error.code === "lookout_unreachable";
  return (
    <div className="state" role="alert">
      <span className={`state-icon ${offline ? "" : "state-failed"}`}>
        {offline ? <CloudOff size={18} aria-hidden /> : <CircleAlert size={18} aria-hidden />}
      </span>
      <p className="state-title">
        <Words text={error.message} />
      </p>
      <p className="muted">
        <Words text={error.next} />
      </p>
      {onRetry && (
        <Button className="state-action" onClick={() => onRetry()}>
          Try again
        </Button>
      )}
    </div>
  );
}

interface LoadedProps<Data> {
  answer: { data: Data | undefined; error: Problem | null; reload(): void };
  rows?: number;
  children(data: Data): ReactNode;
}

/** The loading and failed states of a `useCall`, then its children. */
export function Loaded<Data>({ answer, rows = 3, children }: LoadedProps<Data>) {
  if (answer.data !== undefined) return children(answer.data);
  return answer.error ? <Failed error={answer.error} onRetry={answer.reload} /> : <Loading rows={rows} />;
}

export type Tone = "neutral" | "accent" | "success" | "warning" | "danger";

interface CalloutProps {
  tone?: Tone;
  icon?: LucideIcon;
  /** A small button that deals with it. */
  action?: ReactNode;
  children: ReactNode;
}

export function Callout({ tone = "neutral", icon, action, children }: CalloutProps) {
  const Icon = icon ?? (tone === "danger" || tone === "warning" ? CircleAlert : Info);
  return (
    <div className={`callout tone-${tone}`} role={tone === "danger" ? "alert" : undefined}>
      <Icon aria-hidden />
      <div className="callout-body">
        <div>{children}</div>
        {action}
      </div>
    </div>
  );
}

/** A form's refusal, if it has one. */
export function Refusal({ error }: { error: Pick<Problem, "message" | "next"> | null | undefined }) {
  return (
    error && (
      <Callout tone="danger">
        <Words text={`${error.message} ${error.next}`} />
      </Callout>
    )
  );
}

export function Badge({ tone = "neutral", children }: { tone?: Tone; children: ReactNode }) {
  return <span className={`badge tone-${tone}`}>{children}</span>;
}
