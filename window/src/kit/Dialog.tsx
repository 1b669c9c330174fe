/** Dialogs. One is open for as long as it is rendered; `openDialog` shows one from anywhere. */

import { X } from "lucide-react";
import { Dialog as Radix } from "radix-ui";
import { type FormEvent, Fragment, type ReactNode, Suspense, useRef, useState } from "react";
import { Button } from "./Button";
import { Labelled } from "./Field";
import type { Problem } from "./problem";
import { Refusal } from "./States";
import { createStore, useStore } from "./store";
import "./dialog.css";

interface ModalProps {
  /** Its accessible name. */
  title: string;
  className: string;
  onClose(): void;
  children: ReactNode;
}

/** A bare surface over the page that holds the focus, and gives it back when it closes. */
export function Modal({ title, className, onClose, children }: ModalProps) {
  const [opener] = useState(document.activeElement);
  const content = useRef<HTMLDivElement>(null);
  return (
    <Radix.Root open onOpenChange={onClose}>
      <Radix.Portal>
        <div className="scrim">
          <Radix.Content
            ref={content}
            className={`modal ${className}`}
            aria-describedby={undefined}
            onOpenAutoFocus={(event) => {
              // Without an `autoFocus` field the dialog itself takes the focus, so Enter presses nothing unread.
              event.preventDefault();
              content.current?.focus();
            }}
            onCloseAutoFocus={(event) => {
              event.preventDefault();
              if (opener instanceof HTMLElement && document.activeElement === document.body) opener.focus();
            }}
            onEscapeKeyDown={(event) => {
              if ((event.target as Element).closest("[data-keeps-escape]")) event.preventDefault();
            }}
            onInteractOutside={(event) => {
              if ((event.target as Element).closest(".toasts")) event.preventDefault();
            }}
          >
            <Radix.Title className="visually-hidden" asChild>
              <span>{title}</span>
            </Radix.Title>
            <Labelled value={{}}>{children}</Labelled>
          </Radix.Content>
        </div>
      </Radix.Portal>
    </Radix.Root>
  );
}

/** What a form's main button does, as `useAction` gives it. */
interface Submit {
  run(): unknown;
  busy?: boolean;
  error?: Pick<Problem, "message" | "next"> | null;
}

interface DialogProps {
  title: string;
  description?: ReactNode;
  size?: "sm" | "md" | "lg";
  /** The main button's words. Cancel comes before it. */
  action?: string;
  /** Makes it a form, which Enter in a field sends too. Its refusal shows above the buttons, always in sight. */
  submit?: Submit;
  disabled?: boolean;
  /** Gives the main button the focus, in a dialog with nothing to fill in. */
  focusAction?: boolean;
  /** On a later step, Back takes Cancel's place. */
  onBack?: (() => void) | null;
  /** A lesser button, at the other end of the foot. */
  aside?: ReactNode;
  /** Other buttons, in place of Cancel and the main one. */
  footer?: ReactNode;
  onClose(): void;
  children?: ReactNode;
}

function Foot({ action, submit, disabled, focusAction, onBack, aside, footer, onClose }: DialogProps) {
  return (
    <div className="dialog-foot">
      <Refusal error={submit?.error} />
      {aside && <div className="dialog-aside">{aside}</div>}
      {footer || (
        <>
          <Button onClick={onBack ?? onClose}>{onBack ? "Back" : "Cancel"}</Button>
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

export function Dialog(props: DialogProps) {
  const { title, description, size = "md", action, submit, footer, onClose, children } = props;
  function send(event: FormEvent) {
    event.preventDefault();
    event.stopPropagation();
    submit?.run();
  }
  const Body = submit ? "form" : "div";
  return (
    <Modal title={title} className={`dialog dialog-${size}`} onClose={onClose}>
      <Body className="dialog-frame" onSubmit={submit && send}>
        <div className="dialog-head">
          <h2>{title}</h2>
          {description && <p className="muted">{description}</p>}
        </div>
        {children && <div className="dialog-body">{children}</div>}
        {(action || footer) && <Foot {...props} />}
      </Body>
      <Button
        icon={X}
        variant="ghost"
        size="sm"
        className="button-icon dialog-close"
        aria-label="Close"
        onClick={onClose}
      />
    </Modal>
  );
}

const opened = createStore<{ id: number; node: ReactNode }[]>([]);
let lastId = 0;

export function openDialog(render: (close: () => void) => ReactNode): void {
  const id = ++lastId;
  const close = () => opened.set(opened.get().filter((each) => each.id !== id));
  opened.set([...opened.get(), { id, node: render(close) }]);
}

export function Dialogs() {
  return useStore(opened).map(({ id, node }) => (
    <Fragment key={id}>
      <Suspense>{node}</Suspense>
    </Fragment>
  ));
}
