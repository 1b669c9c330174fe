/** The dialogs of teams, each fetched when it is first opened. */

import type { Sender } from "../api/operations.gen";
import { openDialog } from "../kit";
import { later } from "../shell/later";

const Activity = later(() => import("./Activity"), "Activity");
const Between = later(() => import("./Messages"), "Between");
const HandByLane = later(() => import("./HandByLane"), "HandByLane");

export function openActivity(): void {
  openDialog((close) => <Activity close={close} />);
}

/** Every message between a chat and another party, opened at the message `at`. */
export function openBetween(chat: string, other: Sender, at?: string): void {
  openDialog((close) => <Between {...{ chat, other, at, close }} />);
}

export function openHandByLane(lane: string, on?: string | null): void {
  openDialog((close) => <HandByLane lane={lane} on={on} close={close} />);
}
