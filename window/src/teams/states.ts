/** How a chat that an agent waits on is doing, as a mark and as words that follow a number. */

import {
  Circle,
  CircleAlert,
  CircleCheck,
  CircleDashed,
  CirclePause,
  CircleStop,
  type LucideIcon,
  MessageCircleQuestion,
  Trash2,
} from "lucide-react";

interface Look {
  icon: LucideIcon;
  words: string;
  failed?: boolean;
}

const LOOKS: Record<string, Look> = {
  done: { icon: CircleCheck, words: "finished" },
  failed: { icon: CircleAlert, words: "failed", failed: true },
  quota: { icon: CircleAlert, words: "stopped on a spent plan", failed: true },
  question: { icon: MessageCircleQuestion, words: "waiting for an answer" },
  stopped: { icon: CircleStop, words: "stopped" },
  held: { icon: CirclePause, words: "held" },
  parked: { icon: CirclePause, words: "waiting for a model" },
  not_resumed: { icon: CirclePause, words: "not resumed" },
  running: { icon: CircleDashed, words: "working" },
  background: { icon: CircleDashed, words: "working in the background" },
  queued: { icon: Circle, words: "waiting to start" },
  idle: { icon: Circle, words: "never started" },
  deleted: { icon: Trash2, words: "deleted" },
};

export function lookOf(state: string): Look {
  return LOOKS[state] ?? { icon: Circle, words: state };
}

export function isAtWork(state: string): boolean {
  return ["queued", "running", "background", "question", "parked"].includes(state);
}
