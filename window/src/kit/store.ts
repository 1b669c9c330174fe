/** A value that lives outside React, and that components can follow. */

import { useSyncExternalStore } from "react";

export interface Store<T> {
  get(): T;
  set(value: T): void;
  subscribe(listener: () => void): () => void;
}

export function createStore<T>(initial: T): Store<T> {
  let current = initial;
  const listeners = new Set<() => void>();
  return {
    get: () => current,
    set(value) {
      if (Object.is(value, current)) return;
      current = value;
      for (const listener of [...listeners]) listener();
    },
    subscribe(listener) {
      listeners.add(listener);
      return () => void listeners.delete(listener);
    },
  };
}

export function useStore<T>(store: Store<T>): T {
  return useSyncExternalStore(store.subscribe, store.get);
}

/** A look that this device remembers: a theme, a width, what is open. Anything else belongs to the host. */
export function deviceStore<T>(name: string, initial: T): Store<T> {
  const key = `lookout.${name}`;
  const store = createStore(initial);
  // Storage can be turned off or full; the look then lasts until the page closes.
  try {
    const saved = JSON.parse(localStorage.getItem(key) ?? "null");
    if (saved !== null && (initial === null || typeof saved === typeof initial)) store.set(saved);
  } catch {}
  store.subscribe(() => {
    try {
      localStorage.setItem(key, JSON.stringify(store.get()));
    } catch {}
  });
  return store;
}
