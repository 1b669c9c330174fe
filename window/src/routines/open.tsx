/** The way to an owner's routines from elsewhere in the window. */

import { openDialog } from "../kit";
import { showPanel } from "../panel/state";
import { later } from "../shell/later";
import type { Owner } from "./owner";

const RoutinesDialog = later(() => import("./Routines"), "RoutinesDialog");

export function openRoutines(owner: Owner): void {
  if ("agent" in owner) showPanel("profile", "routines");
  else openDialog((close) => <RoutinesDialog owner={owner} onClose={close} />);
}
