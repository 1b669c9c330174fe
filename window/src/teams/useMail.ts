/** A chat's latest messages with their states. Its rows share one copy, which is read again when a team changes. */

import { useSyncExternalStore } from "react";
import { call, onChanged } from "../api";
import type { Mailed } from "../api/operations.gen";
import { createStore } from "../kit";

function follow(chat: string) {
  const store = createStore<Mailed[]>([]);
  let [readers, round] = [0, 0];
  let stop = () => {};
  const load = async () => {
    const mine = ++round;
    // Without an answer the rows only lack their state.
    const answer = await call("agent_messages", { chat }).catch(() => null);
    if (answer && mine === round) store.set(answer.messages);
  };
  const subscribe = (listener: () => void) => {
    const leave = store.subscribe(listener);
    if (readers++ === 0) {
      stop = onChanged(["team"], load);
      load();
    }
    return () => {
      leave();
      if (--readers === 0) stop();
    };
  };
  return { chat, subscribe, get: store.get };
}

let open: ReturnType<typeof follow> | undefined;

export function useMail(chat: string): Mailed[] {
  if (open?.chat !== chat) open = follow(chat);
  return useSyncExternalStore(open.subscribe, open.get);
}
