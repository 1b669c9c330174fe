/** Short news that needs no answer. */

import { problemOf } from "./problem";
import { createStore } from "./store";

interface Options {
  detail?: string;
  tone?: "danger";
  action?: { label: string; onSelect(): unknown };
}

export interface Toast extends Options {
  id: number;
  message: string;
}

const MOST = 3;
export const toasts = createStore<Toast[]>([]);
let lastId = 0;

export function toast(message: string, options: Options = {}): void {
  const others = toasts.get().filter((each) => each.message !== message);
  toasts.set([...others, { id: ++lastId, message, ...options }].slice(-MOST));
}

export function dismiss(id: number): void {
  toasts.set(toasts.get().filter((each) => each.id !== id));
}

export function toastError(error: unknown): void {
  const { message, next } = problemOf(error);
  toast(message, { detail: next, tone: "danger" });
}

/** Does something that has no form to show a refusal in. Resolves to whether it worked. */
export async function attempt(work: Promise<unknown> | (() => unknown)): Promise<boolean> {
  try {
    await (typeof work === "function" ? work() : work);
    return true;
  } catch (error) {
    toastError(error);
    return false;
  }
}
