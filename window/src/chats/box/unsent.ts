/**
 * A message of yours whose worktree could not be set up is back in the box. The chat's log still holds it, with its
 * files, until it is sent again, so a closed window loses nothing.
 */

import { createContext, useEffect, useMemo, useState } from "react";
import type { ChatDetail, MessageEntry } from "../../api/operations.gen";
import { deviceStore } from "../../kit";
import type { useLog } from "../log/useLog";
import type { SetText } from "./useDraft";

type Entries = ReturnType<typeof useLog>["entries"];

const REMEMBERED = 50;
const returned = deviceStore<string[]>("returned-messages", []);

export const UnsentContext = createContext<MessageEntry | undefined>(undefined);

/** That message, and the entries that the chat shows without it. */
export function useUnsent(chat: ChatDetail | null | undefined, entries: Entries) {
  const turn = chat?.state === "failed" && chat.error?.code === "setup_failed" ? chat.turn : null;
  return useMemo(() => {
    const ofTurn = turn === null ? [] : entries.filter((each) => each.turn === turn);
    const said = ofTurn.filter((each) => each.kind === "message" || each.kind === "reply");
    const [first] = said;
    if (said.length !== 1 || first?.kind !== "message" || first.sender.kind !== "user")
      return { unsent: undefined, shown: entries };
    const shown = entries.filter((each) => each !== first && !(each.turn === turn && each.kind === "ended"));
    return { unsent: first, shown };
  }, [turn, entries]);
}

/**
 * Puts its words before whatever was typed meanwhile: once, so that an edit of them stands. Tell what it returns of
 * each message that is sent again: the next failure may be heard before that answer empties the box.
 */
export function useReturnedWords(chat: string, unsent: MessageEntry | undefined, setText: SetText) {
  const [resent, setResent] = useState(0);
  const [seq, words] = [unsent?.seq ?? 0, unsent?.text ?? ""];
  useEffect(() => {
    if (seq <= resent) return;
    const key = `${chat} ${seq}`;
    const again = returned.get().includes(key);
    if (!again) returned.set([...returned.get(), key].slice(-REMEMBERED));
    setText((now) => (!now.trim() ? words : again || now.includes(words) ? now : `${words}\n\n${now}`));
  }, [chat, seq, resent, words, setText]);
  return setResent;
}
