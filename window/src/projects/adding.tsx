import { openDialog } from "../kit";
import { later } from "../shell/later";

const AddProject = later(() => import("./AddProject"), "AddProject");

/** Asks for a project, then opens a new chat in it. */
export function addProject(): void {
  openDialog((close) => <AddProject close={close} />);
}
