/** Every form ends the same way: its refusal, then Cancel and the main button at the far end. */

import { type ComponentProps, createContext, type FormEvent, type ReactNode, use } from "react";
import { Button } from "./Button";
import type { Problem } from "./problem";
import { Refusal } from "./States";

export interface FootProps {
  /** The main button's words. */
  action?: string;
  /** What it does, as `useAction` gives it. Enter in a field does the same. */
  submit?: { run(): unknown; busy?: boolean; error?: Pick<Problem, "message" | "next"> | null };
  disabled?: boolean;
  /** Gives the main button the focus, where there is nothing to fill in. */
  focusAction?: boolean;
  /** In a dialog, Cancel closes it unless this says otherwise. */
  onCancel?(): void;
  /** On a later step, Back takes Cancel's place. */
  onBack?: (() => void) | null;
  /** A lesser button, at the near end. */
  aside?: ReactNode;
  /** Other buttons, in place of Cancel and the main one. */
  footer?: ReactNode;
}

/** Closes the dialog around a form. */
export const Closing = createContext<(() => void) | null>(null);

export function Foot({ action, submit, disabled, focusAction, onCancel, onBack, aside, footer }: FootProps) {
  const leave = onBack ?? onCancel ?? use(Closing);
  return (
    <div className="foot">
      <Refusal error={submit?.error} />
      {aside && <div className="foot-aside">{aside}</div>}
      {footer || (
        <>
          {leave && <Button onClick={leave}>{onBack ? "Back" : "Cancel"}</Button>}
          <Button
            type="submit"
            variant="primary"
            autoFocus={focusAction}
            busy={submit?.busy}
            disabled={disabled}
          >
            <span className="truncate">{action}</span>
          </Button>
        </>
      )}
    </div>
  );
}

export const sending = (submit: FootProps["submit"]) => (event: FormEvent) => {
  event.preventDefault();
  event.stopPropagation();
  submit?.run();
};

/** For a form that isn't a whole `Dialog`. */
export function Form({
  children,
  onPaste,
  ...foot
}: FootProps & Pick<ComponentProps<"form">, "children" | "onPaste">) {
  return (
    <form className="form" onSubmit={sending(foot.submit)} onPaste={onPaste}>
      {children}
      <Foot {...foot} />
    </form>
  );
}
