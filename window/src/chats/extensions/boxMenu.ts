/** What features add to the message box's + menu, between Multitask and Mode. */

import { connectorsMenu } from "../../connectors/inChat";
import type { MenuItem } from "../../kit";
import { machineMenu } from "../../machines/menus";
import { policyMenu } from "../../usage/Policy";
import type { Open } from "../context";

export const boxMenu: ((open: Open) => MenuItem[])[] = [policyMenu, machineMenu, connectorsMenu];
