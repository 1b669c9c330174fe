/** Marks a chat read while its window is visible, and remembers where the reader had got to before. */

import { useEffect, useEffectEvent, useState, useSyncExternalStore } from "react";
import { call } from "../../api";
import type { ChatDetail } from "../../api/operations.gen";
import type { Entry } from "../log/stream";

function onVisibility(listener: () => void) {
  document.addEventListener("visibilitychange", listener);
  return () => document.removeEventListener("visibilitychange", listener);
}

function isNews(entry: Entry): boolean {
  if (entry.kind === "reply") return entry.parts.some((part) => part.kind === "text");
  if (entry.kind === "notice" && entry.topic === "to_user") return true;
  return entry.kind === "message" || entry.kind === "ended";
}

/** The entries after `after`, up to `upTo`, came while nobody looked. */
export interface Unseen {
  after: number;
  upTo: number;
}

export function useReading(chat: ChatDetail, entries: Entry[]): Unseen | null {
  const visible = useSyncExternalStore(onVisibility, () => document.visibilityState === "visible");
  const newest = entries.findLast(isNews)?.seq ?? 0;
  const missed = () => (newest > chat.readTo ? { after: chat.readTo, upTo: newest } : null);
  const [unseen, setUnseen] = useState(missed);
  const cameBack = useEffectEvent(() => setUnseen(missed() ?? unseen));
  useEffect(() => {
    if (visible) cameBack();
  }, [visible]);

  // It doesn't follow `unread` itself, or an open chat could never be marked unread.
  const mark = useEffectEvent((seq: number) => {
    if (chat.unread || seq > chat.readTo) call("mark_read", { chats: [chat.chat] }).catch(() => undefined);
  });
  // A question or a row can mark it unread too, and would then notify someone who is looking at it.
  const moved = `${entries.at(-1)?.seq} ${chat.state} ${chat.questions.length}`;
  // biome-ignore lint/correctness/useExhaustiveDependencies: see above
  useEffect(() => {
    if (visible) mark(newest);
  }, [visible, newest, moved]);
  return unseen;
}
