import { CircleAlert, X } from "lucide-react";
import { useEffect, useState } from "react";
import { createPortal } from "react-dom";
import { Button } from "./Button";
import { Words } from "./States";
import { useStore } from "./store";
import { attempt, dismiss, type Toast, toasts } from "./toast";
import "./toast.css";

export function Toasts() {
  return createPortal(
    <section className="toasts" aria-label="Notifications" aria-live="polite">
      {useStore(toasts).map((toast) => (
        <Shown key={toast.id} {...toast} />
      ))}
    </section>,
    document.body,
  );
}

function Shown({ id, message, detail, tone, action }: Toast) {
  const [held, setHeld] = useState(false);
  const lasts = tone || action ? 9000 : 4000;
  useEffect(() => {
    if (held) return;
    const timer = setTimeout(() => dismiss(id), lasts);
    return () => clearTimeout(timer);
  }, [id, held, lasts]);
  const hold = () => setHeld(true);
  const release = () => setHeld(false);
  return (
    <div
      className="toast"
      role={tone ? "alert" : "status"}
      {...{ onPointerEnter: hold, onPointerLeave: release, onFocus: hold, onBlur: release }}
    >
      {tone && <CircleAlert className="toast-icon" aria-hidden />}
      <div className="toast-words">
        <p>
          <Words text={message} />
        </p>
        {detail && (
          <p className="muted">
            <Words text={detail} />
          </p>
        )}
      </div>
      {action && (
        <Button
          size="sm"
          onClick={() => {
            dismiss(id);
            attempt(action.onSelect);
          }}
        >
          {action.label}
        </Button>
      )}
      <Button
        icon={X}
        variant="ghost"
        size="sm"
        className="button-icon"
        aria-label="Dismiss"
        onClick={() => dismiss(id)}
      />
    </div>
  );
}
