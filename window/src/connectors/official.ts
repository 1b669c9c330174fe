/** The official connectors, each a tile in Settings. A feature adds a line. */

import { type LucideIcon, Mail } from "lucide-react";
import type { ComponentType } from "react";
import type { ConnectorRow } from "../api/operations.gen";
import { Remedy } from "../gmail/Remedy";
import { later } from "../shell/later";

export interface Official {
  /** Its accounts' keys start with `official/` and this. */
  name: string;
  label: string;
  description: string;
  icon: LucideIcon;
  /** Draws a `SettingsPage`. */
  Page: ComponentType;
  /** Drawn under an account's row in a chat's chip and in an agent's profile. */
  Remedy?: ComponentType<{ row: ConnectorRow; chat?: string }>;
}

export const OFFICIAL: Official[] = [
  {
    name: "gmail",
    label: "Gmail",
    description: "Search, read, draft, send and label mail.",
    icon: Mail,
    Page: later(() => import("../gmail/GmailPage"), "GmailPage"),
    Remedy,
  },
];
