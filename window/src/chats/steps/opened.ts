/** Which rows are open. It is kept outside them, since a row that scrolls away is unmounted. */

import { createContext, useContext } from "react";

export interface Opened {
  state: ReadonlyMap<string, boolean>;
  /** It happens in place, unless `follow` lets a list that is at its end stay there. */
  set(changes: Record<string, boolean>, follow?: boolean): void;
}

export const OpenedContext = createContext<Opened>({ state: new Map(), set: () => undefined });

export function useOpened(id: string, atFirst = false): [boolean, (open: boolean, follow?: boolean) => void] {
  const { state, set } = useContext(OpenedContext);
  return [state.get(id) ?? atFirst, (open, follow) => set({ [id]: open }, follow)];
}
