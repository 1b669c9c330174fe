/** Amounts, windows and plans as people read them. */

import type { ListedModel, Totals } from "../api/operations.gen";
import { moment } from "../kit";

const compact = new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 1 });

export function amount(count: number): string {
  return compact.format(count);
}

export function counted(count: number, noun: string): string {
  return `${amount(count)} ${noun}${count === 1 ? "" : "s"}`;
}

export function money(dollars: number): string {
  const digits = dollars > 0 && dollars < 0.01 ? 4 : 2;
  return dollars.toLocaleString("en", { style: "currency", currency: "USD", maximumFractionDigits: digits });
}

/** A price that nobody knows is never shown as nothing. */
export function cost({ dollars, knownDollars }: Pick<Totals, "dollars" | "knownDollars">): string {
  if (dollars !== null) return money(dollars);
  return knownDollars ? `${money(knownDollars)} + unknown` : "Unknown price";
}

export function percent(points: number): string {
  return `${points > 0 && points < 10 ? Number(points.toFixed(1)) : Math.round(points)}%`;
}

const UNITS = { m: "minute", h: "hour", d: "day" };

export function windowName(name: string): string {
  if (name === "7d") return "Week";
  const length = /^(\d+)([mhd])$/.exec(name);
  if (length) return counted(Number(length[1]), UNITS[length[2] as keyof typeof UNITS]);
  return name.charAt(0).toUpperCase() + name.slice(1).replace(/[-_]/g, " ");
}

/** What is left of a model's plan, or how it is paid for. */
export function planWords({ planState, planLeft, resetsAt, billing }: ListedModel): string {
  if (planState === "spent") return resetsAt ? `Used up until ${moment(resetsAt)}` : "Used up";
  if (billing === "per_token") return "Per token";
  return planLeft === null ? "" : `${percent(planLeft)} left`;
}

/** A local day, which the host writes as 2027-01-31. */
export function dayName(day: string): string {
  return new Date(`${day}T12:00:00`).toLocaleDateString([], { month: "short", day: "numeric" });
}
