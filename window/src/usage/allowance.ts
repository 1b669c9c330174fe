/** The kinds of limit that an agent can have. */

import { Refused, useCall } from "../api";
import type { AgentLimits } from "../api/operations.gen";
import { counted, money } from "./words";

export const LIMITS = [
  { field: "turnTokens", unit: "token", per: "turn", title: "Tokens per turn" },
  { field: "turnDollars", unit: "dollar", per: "turn", title: "Dollars per turn" },
  { field: "dayTokens", unit: "token", per: "day", title: "Tokens per day" },
  { field: "dayDollars", unit: "dollar", per: "day", title: "Dollars per day" },
  { field: "hourTurns", unit: "turn", per: "hour", title: "Turns per hour" },
] as const;

export type Limit = (typeof LIMITS)[number];

export interface OfAgent {
  agent: { agent: string };
}

export function useLimits(agent: string | null) {
  return useCall("limits", agent ? { agent } : null, { refreshOn: ["limits", "usage", "models"] });
}

export function limitsInWords(limits: AgentLimits): string {
  const set = LIMITS.flatMap(({ field, unit, per }) => {
    const most = limits[field];
    if (most === null) return [];
    return `${unit === "dollar" ? money(most) : counted(most, unit)} ${per === "hour" ? "an" : "a"} ${per}`;
  });
  return set.join(", ") || "No limits";
}

/** Reads "250,000", "1.5m" or "$20". A comma that doesn't group thousands is refused rather than guessed at. */
export function typedAmount(text: string, { unit }: Pick<Limit, "unit">): number {
  const found = /^\$?(\d{1,3}(?:,\d{3})+|\d*)(\.\d+)?([km]?)$/i.exec(text.replace(/\s/g, ""));
  const scale = { k: 1e3, m: 1e6 }[found?.[3]?.toLowerCase() ?? ""] ?? 1;
  const value = found
    ? Number((Number(`${found[1]?.replaceAll(",", "")}${found[2] ?? ""}`) * scale).toFixed(6))
    : 0;
  if (value > 0 && (unit === "dollar" || Number.isInteger(value))) return value;
  const next =
    unit === "dollar" ? "Enter an amount above zero, such as 7.50." : "Enter a whole number above zero.";
  throw new Refused({ code: "invalid_input", message: "That can't be a limit.", next });
}
