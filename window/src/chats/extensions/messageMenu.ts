/** What features add to a message's menu. */

import { goingBackItems } from "../../changes/goingBack";
import type { MenuItem } from "../../kit";
import type { Open } from "../context";

export interface MenuMessage extends Open {
  seq: number;
  turn: number;
  text: string;
  /** It was sent to the chat, rather than said by its model. */
  incoming: boolean;
}

export const messageMenu: ((message: MenuMessage) => MenuItem[])[] = [goingBackItems];
