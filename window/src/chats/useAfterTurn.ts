import { useEffect, useEffectEvent, useRef } from "react";
import { useChat } from "./context";

/** Calls `act` whenever a turn ends, waits or starts. */
export function useAfterTurn(act: () => void): void {
  const { state, turn } = useChat();
  const now = `${turn} ${state}`;
  const before = useRef(now);
  const changed = useEffectEvent(act);
  useEffect(() => {
    if (before.current !== now) changed();
    before.current = now;
  }, [now]);
}
