/** Restoring files, and editing an earlier message to send it again. */

import { History, PencilLine } from "lucide-react";
import { useState } from "react";
import { call, useAction } from "../api";
import type { ChatDetail, Restored } from "../api/operations.gen";
import { announce } from "../api/sidebar";
import type { MenuMessage } from "../chats/extensions/menuMessage";
import { isGoing } from "../chats/log/stream";
import { count } from "../chats/words";
import {
  Card,
  confirm,
  Dialog,
  Field,
  type MenuItem,
  openDialog,
  Row,
  Switch,
  Textarea,
  toast,
} from "../kit";
import { canRestore } from "./checkpoints";

export async function restoreTurn(chat: ChatDetail, turn: number, paths?: string[]): Promise<void> {
  const later = turn < chat.turn ? "this turn and every later one" : "this turn";
  const body = paths
    ? `${paths[0]} goes back to how it was before turn ${turn}. You can undo it.`
    : `Changes to files in ${later} are taken back, with any of your own since. The conversation and commits stay. You can undo it.`;
  const title = paths ? "Restore this file?" : `Restore files to before turn ${turn}?`;
  if (await confirm({ title, body, action: "Restore" }))
    tell(await call("restore", { chat: chat.chat, turn, paths }));
}

export async function undoRestore(chat: string, undo: string): Promise<void> {
  tell(await call("restore", { chat, undo }));
}

function tell({ chat, undo, written, deleted, left }: Restored): void {
  const touched = written.length + deleted.length;
  announce(["checkout"]);
  toast(touched ? `Restored ${count(touched, "file")}` : "No file needed to change", {
    detail: left.length
      ? `An ignored or huge file is in the way of ${left.slice(0, 5).join(", ")}.`
      : undefined,
    action: touched ? { label: "Undo", onSelect: () => undoRestore(chat, undo) } : undefined,
  });
}

export function goingBackItems(message: MenuMessage): MenuItem[] {
  const { chat, turn, incoming } = message;
  if (!incoming || chat.parent) return [];
  const disabled = isGoing(chat);
  return [
    {
      label: "Edit and resend",
      icon: PencilLine,
      disabled,
      onSelect: () => openDialog((close) => <RewindDialog message={message} close={close} />),
    },
    canRestore(chat.chat, turn) && {
      label: "Restore files to before this",
      icon: History,
      disabled,
      onSelect: () => restoreTurn(chat, turn),
    },
  ];
}

function RewindDialog({
  message: { chat, turn, seq, text },
  close,
}: {
  message: MenuMessage;
  close(): void;
}) {
  const restorable = canRestore(chat.chat, turn);
  const [typed, setTyped] = useState(text);
  const [restore, setRestore] = useState(restorable);
  const send = useAction(async () => {
    const { restored } = await call("rewind", { chat: chat.chat, turn, seq, message: typed, restore });
    if (restored && restored.written.length + restored.deleted.length + restored.left.length) tell(restored);
    close();
  });
  return (
    <Dialog
      title="Edit and resend"
      description="This message and all that followed it leave the conversation."
      action="Resend"
      submit={send}
      onClose={close}
    >
      <Field label="New message">
        <Textarea autoFocus rows={5} value={typed} onChange={(event) => setTyped(event.target.value)} />
      </Field>
      {restorable && (
        <Card>
          <Row title="Restore files too" description="Back to how they were before this turn. Commits stay.">
            <Switch checked={restore} onChange={setRestore} />
          </Row>
        </Card>
      )}
    </Dialog>
  );
}
