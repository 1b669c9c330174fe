/** What features add to a message's menu. */

import { goingBackItems } from "../../changes/goingBack";
import type { MenuItem } from "../../kit";
import type { MenuMessage } from "./menuMessage";

export const messageMenu: ((message: MenuMessage) => MenuItem[])[] = [goingBackItems];
