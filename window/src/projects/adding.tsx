import { openDialog } from "../kit";
import { later } from "../shell/later";
import { type Dropped, dropped } from "./dropped";

const AddProject = later(() => import("./AddProject"), "AddProject");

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
