/** The open chat's checkpoints, and what its turns changed by their account, which covers commands too. */

import { useEffect } from "react";
import { watch } from "../api";
import type { TurnCheckpoint } from "../api/operations.gen";
import type { Turn } from "../chats/log/turns";
import { createStore, useStore } from "../kit";

const NONE: TurnCheckpoint[] = [];
const latest = createStore({ chat: "", checkpoints: NONE });

export function useWatchedCheckpoints(chat: string): TurnCheckpoint[] {
  useEffect(
    () =>
      watch(
        "watch_checkpoints",
        { chat },
        { onEvent: ({ checkpoints }) => latest.set({ chat, checkpoints }) },
      ),
    [chat],
  );
  return useCheckpoints(chat);
}

export function useCheckpoints(chat: string): TurnCheckpoint[] {
  const now = useStore(latest);
  return now.chat === chat ? now.checkpoints : NONE;
}

export function canRestore(chat: string, turn: number): boolean {
  const now = latest.get();
  return now.chat === chat && now.checkpoints.some((each) => each.turn === turn && each.restorable);
}

export function withRecorded(turns: Turn[], checkpoints: TurnCheckpoint[]): Turn[] {
  const changed = new Map(checkpoints.map((each) => [each.turn, each.changed]));
  return turns.map((turn) => ({
    ...turn,
    recorded: changed.get(turn.number)?.files.map((file) => ({ ...file, diffs: [], turn: turn.number })),
  }));
}
