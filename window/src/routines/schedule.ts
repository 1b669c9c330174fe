/** A schedule as the form holds it. The common cron lines have plain controls; any other stays a line. */

import type { Schedule } from "../api/operations.gen";
import { onOwnClock, timeOfDay } from "../kit";

export type Kind = "daily" | "weekdays" | "weekly" | "every" | "once" | "cron" | "webhook";

export interface ScheduleDraft {
  kind: Kind;
  time: string;
  weekday: string;
  amount: string;
  /** Minutes in one of `amount`. */
  unit: string;
  at: string;
  cron: string;
  zone: string;
  /** Null when Lookout makes a secret. */
  publicKey: string | null;
  /** What is saved, until a control is touched: a time for once may have passed since. */
  saved?: Schedule;
}

const HOUR = 3_600_000;

export function draftOf(saved?: Schedule | null, madeIn?: string): ScheduleDraft {
  const zone = saved?.zone ?? madeIn ?? Intl.DateTimeFormat().resolvedOptions().timeZone;
  const draft: ScheduleDraft = {
    kind: "daily",
    time: "09:00",
    weekday: "1",
    amount: "1",
    unit: "60",
    at: wallTime(saved?.at ?? Math.ceil(Date.now() / HOUR + 0.1) * HOUR, zone),
    cron: saved?.cron ?? "0 9 * * mon-fri",
    zone,
    publicKey: saved?.webhook?.publicKey ?? null,
    saved: saved ?? undefined,
  };
  if (!saved) return draft;
  if (saved.webhook) return { ...draft, kind: "webhook" };
  if (saved.at) return { ...draft, kind: "once" };
  const minutes = saved.everyMinutes;
  if (minutes) {
    const unit = [1440, 60].find((size) => minutes % size === 0) ?? 1;
    return { ...draft, kind: "every", amount: `${minutes / unit}`, unit: `${unit}` };
  }
  const [, minute = "", hour = "", days] =
    /^(\d\d?) (\d\d?) \* \* (\*|1-5|mon-fri|[0-6])$/i.exec(draft.cron) ?? [];
  if (!days) return { ...draft, kind: "cron" };
  const time = `${hour.padStart(2, "0")}:${minute.padStart(2, "0")}`;
  if (days === "*") return { ...draft, time };
  return days.length > 1
    ? { ...draft, time, kind: "weekdays" }
    : { ...draft, time, kind: "weekly", weekday: days };
}

/** Null while a field that it needs is empty. */
export function scheduleOf(draft: ScheduleDraft): Schedule | null {
  if (draft.saved) return draft.saved;
  const zone = draft.zone.trim() || null;
  switch (draft.kind) {
    case "webhook":
      return draft.publicKey === "" ? null : { webhook: { publicKey: draft.publicKey } };
    case "once":
      return draft.at ? { at: draft.at, zone } : null;
    case "cron":
      return draft.cron.trim() ? { cron: draft.cron, zone } : null;
    case "every": {
      const everyMinutes = Math.round(Number(draft.amount) * Number(draft.unit));
      return everyMinutes > 0 ? { everyMinutes, zone } : null;
    }
    default: {
      const [hour, minute] = draft.time.split(":").map(Number);
      const days = { daily: "*", weekdays: "1-5", weekly: draft.weekday }[draft.kind];
      return draft.time ? { cron: `${minute} ${hour} * * ${days}`, zone } : null;
    }
  }
}

/** As a `datetime-local` field wants it. Swedish dates are the ones written that way. */
function wallTime(time: string | number, timeZone: string): string {
  return new Date(time).toLocaleString("sv-SE", { timeZone }).replace(" ", "T").slice(0, 16);
}

/** "Mon, Mar 3, 09:00", on the clocks of a zone. The year shows when it isn't this one. */
export function timeIn(time: string, timeZone?: string): string {
  const date = new Date(time);
  const year = date.getFullYear() === new Date().getFullYear() ? undefined : "numeric";
  const day = { weekday: "short", month: "short", day: "numeric", year } as const;
  return `${date.toLocaleDateString([], { ...day, timeZone })}, ${timeOfDay(time, timeZone)}`;
}

/** The zone is worth saying only to someone who is elsewhere. */
export function plainly(words: string): string {
  return onOwnClock(words).replace(` (${Intl.DateTimeFormat().resolvedOptions().timeZone})`, "");
}

/** For a list's line: "Weekdays 09:00". */
export function briefly(words: string): string {
  return plainly(words)
    .replace(/^Every day at/, "Daily")
    .replace(/^Every Saturday and Sunday at/, "Weekends")
    .replace(/^Every weekday at/, "Weekdays")
    .replace(/^Every (\w+day) at/, "$1s")
    .replace(/\(.+\/(.+)\)$/, (_, city) => `(${city.replaceAll("_", " ")})`);
}
