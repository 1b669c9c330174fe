/** Messages that the model hasn't read yet. */

import { CornerDownRight, X } from "lucide-react";
import { call } from "../../api";
import { attempt, Button, IconButton } from "../../kit";
import { isModel } from "../../teams/MailRows";
import { useChat } from "../context";
import { senderWords } from "../transcript/Message";

export function Queue() {
  const { chat, queued, state } = useChat();
  if (!queued.length) return null;
  return (
    <ul className="over-box queue over-scroll" aria-label="Queued messages">
      {queued.map(({ id, sender, text, attachments, kept }) => (
        <li key={id} className="inline">
          <CornerDownRight size={14} />
          <span className="truncate over-words" title={text.slice(0, 1000)}>
            {sender.kind !== "user" && <span className="muted">From {senderWords(sender)}: </span>}
            {[text.slice(0, 300), ...attachments.map((file) => file.name)].filter(Boolean).join(" · ")}
          </span>
          {kept && <small className="muted">Goes with your next message</small>}
          {isModel(sender) ? (
            !kept && (
              <small className="muted">{state === "held" ? "Waiting" : "Arrives when this turn ends"}</small>
            )
          ) : (
            <>
              <Button
                size="sm"
                variant="ghost"
                onClick={() => attempt(call("unqueue", { chat, message: id, action: "send" }))}
              >
                Send now
              </Button>
              <IconButton
                icon={X}
                label="Remove"
                size="sm"
                onClick={() => attempt(call("unqueue", { chat, message: id }))}
              />
            </>
          )}
        </li>
      ))}
    </ul>
  );
}
