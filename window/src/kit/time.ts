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

/** "in 5m", "in 3h", "in 2d". */
export function fromNow(time: string): string {
  const minutes = Math.ceil((new Date(time).getTime() - Date.now()) / MINUTE);
  if (minutes < 1) return "now";
  if (minutes < 60) return `in ${minutes}m`;
  return minutes < 1440 ? `in ${Math.round(minutes / 60)}h` : `in ${Math.round(minutes / 1440)}d`;
}

/** Every time of day in the window is on the device's clock: "14:05" or "2:05 PM". */
export function timeOfDay(time: string | number, timeZone?: string): string {
  return new Date(time).toLocaleTimeString([], { timeStyle: "short", timeZone });
}

/** "14:05" today, else "Mar 3, 14:05". */
export function moment(time: string | number): string {
  const date = new Date(time);
  if (date.toDateString() === new Date().toDateString()) return timeOfDay(time);
  return `${date.toLocaleDateString([], { month: "short", day: "numeric" })}, ${timeOfDay(time)}`;
}

/** The host's words about a schedule or a wait, whose times are on a 24-hour clock. */
export function onOwnClock(words: string): string {
  return words.replace(/(?<= )([01]\d|2[0-3]):([0-5]\d)(?![:\d])/g, (_, hour, minute) =>
    timeOfDay(Date.UTC(2001, 0, 1, Number(hour), Number(minute)), "UTC"),
  );
}
