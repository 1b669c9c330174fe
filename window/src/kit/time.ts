/** Times in words. The host sends them as ISO 8601. */

import { createStore, useStore } from "./store";

const MINUTE = 60_000;
const DAY = 1440 * MINUTE;
const minute = createStore(Date.now());
setInterval(() => minute.set(Date.now()), MINUTE);

/** Draws the component again each minute, so that an age stays true. */
export function useMinute(): number {
  return useStore(minute);
}

/** "now", "5m", "3h", "2d", then the date. */
export function age(time: string | number): string {
  const past = Date.now() - new Date(time).getTime();
  if (past < MINUTE) return "now";
  if (past < 60 * MINUTE) return `${Math.floor(past / MINUTE)}m`;
  if (past < DAY) return `${Math.floor(past / (60 * MINUTE))}h`;
  if (past < 7 * DAY) return `${Math.floor(past / DAY)}d`;
  return new Date(time).toLocaleDateString([], { month: "short", day: "numeric" });
}

/** "14:05" today, else "Mar 3, 14:05". */
export function moment(time: string | number): string {
  const date = new Date(time);
  const day =
    date.toDateString() === new Date().toDateString() ? {} : ({ month: "short", day: "numeric" } as const);
  return date.toLocaleString([], { ...day, hour: "numeric", minute: "2-digit" });
}
