/** Every watch, over one socket that comes back by itself and then opens each of them again. */

import type { Problem } from "../kit/problem";
import { createStore } from "../kit/store";
import { call, Refused, signedOut } from "./call";
import { aimed, machineOnScreen } from "./machine";
import type { Watches } from "./operations.gen";

export type WatchName = keyof Watches;
export type WatchInput<Name extends WatchName> = Watches[Name]["input"];
export type WatchEvent<Name extends WatchName> = Watches[Name]["output"];

export interface Watcher<Event> {
  onEvent(event: Event): void;
  /** The host refused the watch, which is then over. A dropped link is not an error. */
  onError?(error: Refused): void;
  onDone?(): void;
}

interface Open extends Watcher<never> {
  operation: string;
  input(): unknown;
}

export const link = createStore<"connecting" | "up" | "down">("connecting");

const LONGEST_PAUSE = 4000;
const watches = new Map<number, Open>();
let socket: WebSocket | null = null;
let lastId = 0;
let failures = 0;
let retry: number | undefined;

/**
 * Follows a watch until the returned function is called. `input` may be a function, which is asked again each
 * time the link comes back, so that the watch can go on from what it has seen.
 */
export function watch<Name extends WatchName>(
  operation: Name,
  input: WatchInput<Name> | (() => WatchInput<Name>),
  watcher: Watcher<WatchEvent<Name>>,
): () => void {
  const id = ++lastId;
  const machine = machineOnScreen.get();
  const given = () => aimed(operation, typeof input === "function" ? input() : input, machine);
  const open = { ...watcher, operation, input: given };
  watches.set(id, open);
  if (socket) start(id, open);
  else reconnect();
  return () => {
    if (watches.delete(id)) send({ id, cancel: true });
  };
}

/** Tries the link now, unless it is up or being tried. */
export function reconnect(): void {
  if (socket || signedOut.get() || !watches.size) return;
  clearTimeout(retry);
  socket = new WebSocket(`${location.origin.replace(/^http/, "ws")}/api/watch`);
  socket.onopen = () => {
    for (const [id, open] of watches) start(id, open);
  };
  socket.onmessage = (message) => receive(JSON.parse(message.data));
  socket.onclose = dropped;
}

function start(id: number, open: Open): void {
  send({ id, operation: open.operation, input: open.input() });
}

function send(message: object): void {
  if (socket?.readyState === WebSocket.OPEN) socket.send(JSON.stringify(message));
}

function receive({
  id,
  event,
  error,
  done,
}: {
  id: number;
  event?: never;
  error?: Problem;
  done?: true;
}): void {
  failures = 0;
  link.set("up");
  const open = watches.get(id);
  if (error?.code === "unauthorized") signedOut.set(true);
  if (!open) return;
  if (error || done) watches.delete(id);
  if (error) open.onError?.(new Refused(error));
  else if (done) open.onDone?.();
  else open.onEvent(event as never);
}

function dropped(): void {
  socket = null;
  link.set("down");
  retry = window.setTimeout(reconnect, Math.min(LONGEST_PAUSE, 250 * 2 ** failures++));
  // A browser doesn't say why a socket was refused; a plain call tells a revoked device from a host that is down.
  call("status", { machine: null }).catch(() => {});
}

/** A phone that slept, or changed networks, may hold a socket that is dead without having closed. */
function renew(): void {
  if (socket) {
    socket.onclose = socket.onmessage = socket.onopen = null;
    socket.close();
    socket = null;
  }
  reconnect();
}

const LONG_ABSENCE = 30_000;
let hiddenAt = 0;
addEventListener("online", renew);
document.addEventListener("visibilitychange", () => {
  if (document.hidden) hiddenAt = Date.now();
  else if (hiddenAt && Date.now() - hiddenAt > LONG_ABSENCE) renew();
  else reconnect();
});
