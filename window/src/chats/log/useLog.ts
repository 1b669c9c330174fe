/** Follows one chat. After a dropped link it goes on from the last entry that it has. */

import { useCallback, useEffect, useRef, useState } from "react";
import { call, onChanged, watch } from "../../api";
import { OFFLINE } from "../../api/machine";
import { type Problem, toastError } from "../../kit";
import { type Held, NOTHING, withEarlier, withUpdate } from "./stream";

const AT_FIRST = 80;
const PAGE = 300;
const LARGEST_PAGE = 2000;

export function useLog(chat: string) {
  const [held, setHeld] = useState(NOTHING);
  const [error, setError] = useState<Problem | null>(null);
  const latest = useRef(held);
  const loading = useRef(false);
  const keep = useCallback((next: Held) => {
    latest.current = next;
    setHeld(next);
  }, []);

  useEffect(() => {
    if (error) return error.code === OFFLINE ? onChanged(["machines"], () => setError(null)) : undefined;
    let fresh = true;
    const input = () => {
      fresh = true;
      const { chat: known, entries } = latest.current;
      return known ? { chat, after: entries.at(-1)?.seq ?? 0 } : { chat, limit: AT_FIRST };
    };
    return watch("watch_chat", input, {
      onEvent(update) {
        keep(withUpdate(latest.current, update, fresh));
        fresh = false;
      },
      onError: setError,
    });
  }, [chat, keep, error]);

  const loadEarlier = useCallback(
    async (seq?: number) => {
      const before = latest.current.entries[0]?.seq ?? 1;
      if (loading.current || before <= 1) return;
      loading.current = true;
      try {
        const limit = Math.min(PAGE + before - (seq ?? before), LARGEST_PAGE);
        const { entries } = await call("entries", { chat, before, limit });
        keep(withEarlier(latest.current, entries));
      } catch (refusal) {
        toastError(refusal);
      } finally {
        loading.current = false;
      }
    },
    [chat, keep],
  );

  return { ...held, error, loadEarlier, retry: () => setError(null) };
}
