import { createStore } from "../kit";

export interface Dropped {
  name: string;
  path?: string;
}

/** The folder last dropped on the window, while Add a project is open. */
export const dropped = createStore<Dropped | null>(null);
