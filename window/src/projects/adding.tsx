import { createStore, openDialog } from "../kit";
import { later } from "../shell/later";

const AddProject = later(() => import("./AddProject"), "AddProject");

export interface Dropped {
  name: string;
  path?: string;
}

/** The folder last dropped on the window, while the dialog is open. */
export const dropped = createStore<Dropped | null>(null);
let asking = false;

/** Asks for a project, then opens a new chat in it. */
export function addProject(): void {
  if (asking) return;
  asking = true;
  openDialog((close) => {
    function done() {
      asking = false;
      dropped.set(null);
      close();
    }
    return <AddProject close={done} />;
  });
}

export function addDropped(folder: Dropped): void {
  dropped.set(folder);
  addProject();
}
