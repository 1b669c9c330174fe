/** Dialogs. One is open for as long as it is rendered; `openDialog` shows one from anywhere. */

import { X } from "lucide-react";
import { Dialog as Radix } from "radix-ui";
import { Fragment, type ReactNode, Suspense, useRef, useState } from "react";
import { Button } from "./Button";
import { Labelled } from "./Field";
import { Closing, Foot, type FootProps, sending } from "./Form";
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

/** With `submit` it is a form, whose refusal and buttons stay in sight while the rest scrolls. */
interface DialogProps extends FootProps {
  title: string;
  description?: ReactNode;
  size?: "sm" | "md" | "lg";

  onClose(): void;
  children?: ReactNode;
}

export function Dialog(props: DialogProps) {
  const { title, description, size = "md", action, submit, footer, onClose, children } = props;

  const Body = submit ? "form" : "div";
  return (
    <Modal title={title} className={`dialog dialog-${size}`} onClose={onClose}>
      <Body className="dialog-frame" onSubmit={submit && sending(submit)}>
        <div className="dialog-head">
          <h2>{title}</h2>
          {description && <p className="muted">{description}</p>}
        </div>
        <Closing value={onClose}>
          {children && <div className="dialog-body">{children}</div>}
          {(action || footer) && <Foot {...props} />}
        </Closing>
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
