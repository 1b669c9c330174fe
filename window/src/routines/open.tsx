/** The way to an owner's routines from elsewhere in the window. */

import { openDialog } from "../kit";
import { later } from "../shell/later";
import type { Owner } from "./owner";

const RoutinesDialog = later(() => import("./Routines"), "RoutinesDialog");

export function openRoutines(owner: Owner): void {
  openDialog((close) => <RoutinesDialog owner={owner} onClose={close} />);
}
