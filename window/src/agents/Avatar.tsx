/** An agent's face: its photo, or its character, whose eyes follow what it is doing. */

import type { CSSProperties } from "react";
import { BODIES, type Character, COLOURS, characterOf, hashOf } from "./characters";
import "./avatar.css";

export type Mood = "calm" | "busy" | "asking" | "asleep" | "sad";

export interface Faced {
  agent: string;
  avatar?: string | null;
  /** The version of its photo, if it has one. */
  photo?: string | number | null;
  state?: string;
  /** The host's word on it, which knows of more than the state: a pause, a wait for a teammate. */
  mood?: "idle" | "busy" | "asleep" | "sad";
  archived?: boolean;
}

const MOODS: Record<string, Mood> = {
  queued: "busy",
  running: "busy",
  background: "busy",
  question: "asking",
  parked: "asleep",
  quota: "asleep",
  held: "asleep",
  unreachable: "asleep",
  failed: "sad",
};

export function moodOf(state: string | undefined): Mood {
  return MOODS[state ?? ""] ?? "calm";
}

function moodShown({ archived, state, mood }: Faced): Mood {
  if (archived) return "asleep";
  if (!mood || state === "question") return moodOf(state);
  return mood === "idle" ? "calm" : mood;
}

/** It is decoration: put the agent's name beside it, or on the control around it. */
export function Avatar({ agent, size = 28, mood }: { agent: Faced; size?: number; mood?: Mood }) {
  const shown = mood ?? moodShown(agent);
  if (!agent.photo) {
    return <Figure {...characterOf(agent.agent, agent.avatar)} size={size} mood={shown} seed={agent.agent} />;
  }
  const address = `/photo/${agent.agent}?v=${encodeURIComponent(agent.photo)}`;
  return (
    <img
      className="avatar avatar-photo"
      src={address}
      alt=""
      width={size}
      height={size}
      data-mood={shown}
      draggable={false}
    />
  );
}

interface FigureProps extends Character {
  size: number;
  mood?: Mood;
  /** Sets when it blinks, so that neighbours don't blink together. */
  seed?: string;
}

export function Figure({ body, colour, size, mood = "calm", seed = body }: FigureProps) {
  const { path, eyes } = BODIES[body];
  const timing = { "--offset": `-${hashOf(seed) % 7000}ms` } as CSSProperties;
  return (
    <svg
      className="avatar"
      viewBox="0 0 40 40"
      width={size}
      height={size}
      data-mood={mood}
      style={timing}
      aria-hidden="true"
    >
      <path d={path} fill={COLOURS[colour]} />
      <g transform={`translate(20 ${eyes})`}>
        {body === "owl" && <path className="avatar-beak" d="M-1.6 5.4h3.2L0 8z" />}
        <path className="avatar-eyes" d={EYES[mood]} />
      </g>
    </svg>
  );
}

/** Strokes around the middle of the face; the style sheet gives each mood its weight. */
const EYES: Record<Mood, string> = {
  calm: "M-5.5-1.5v3M5.5-1.5v3",
  busy: "M-5-.7v1.8M5-.7v1.8",
  asking: "M-6-2.5v2.5M6-2.5v2.5",
  asleep: "M-9 1q3 3.5 6 0M3 1q3 3.5 6 0",
  sad: "M-9-.5l5-2.5M9-.5 4-3M-5.5 2v1.5M5.5 2v1.5",
};
