/** Which rows are open. It is kept outside them, since a row that scrolls away is unmounted. */

import { createContext, useContext } from "react";

export interface Opened {
  state: ReadonlyMap<string, boolean>;
  set(changes: Record<string, boolean>): void;
}

export const OpenedContext = createContext<Opened>({ state: new Map(), set: () => undefined });

export function useOpened(id: string, atFirst = false): [boolean, (open: boolean) => void] {
  const { state, set } = useContext(OpenedContext);
  return [state.get(id) ?? atFirst, (open) => set({ [id]: open })];
}
