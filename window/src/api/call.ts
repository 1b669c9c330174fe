/** Calls the host's operations, typed by its table. */

import type { Problem } from "../kit/problem";
import { createStore } from "../kit/store";
import { aimed } from "./machine";
import type { Operations } from "./operations.gen";

export type Operation = keyof Operations;
export type InputOf<Name extends Operation> = Operations[Name]["input"];
export type OutputOf<Name extends Operation> = Operations[Name]["output"];

/** The host said no, or could not be reached. `details` has the refusal's other fields, such as `theirs`. */
export class Refused extends Error implements Problem {
  readonly code: string;
  readonly next: string;
  readonly details: Record<string, unknown>;

  constructor({ code, message, next, ...details }: Problem) {
    super(message);
    this.code = code;
    this.next = next;
    this.details = details;
  }
}

/** True from the moment that the host stops accepting this device. */
export const signedOut = createStore(false);

const UNREACHABLE: Problem = {
  code: "unreachable",
  message: "Lookout can't be reached.",
  next: "Check that it is running and that this device is online, then try again.",
};

export async function post(path: string, body: unknown): Promise<unknown> {
  const response = await fetch(path, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
  }).catch(() => null);
  // What isn't JSON comes from a proxy in front of a host that is down.
  const answer = await response?.json().catch(() => undefined);
  if (response?.ok && answer !== undefined) return answer;
  if (response?.status === 401 && path.startsWith("/api/")) signedOut.set(true);
  throw new Refused(answer?.error?.message ? answer.error : UNREACHABLE);
}

export function call<Name extends Operation>(operation: Name, input: InputOf<Name>): Promise<OutputOf<Name>> {
  return post(`/api/${operation}`, aimed(operation, input)) as Promise<OutputOf<Name>>;
}
