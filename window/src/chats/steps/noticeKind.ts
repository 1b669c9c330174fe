/** How one topic's notices are drawn. */

import type { LucideIcon } from "lucide-react";
import type { ComponentType } from "react";
import type { NoticeEntry } from "../../api/operations.gen";

export interface NoticeKind {
  icon?: LucideIcon;
  /** In an agent's chat it is a row among the messages, rather than one of the steps. */
  standsAlone?: boolean;
  /** What the row opens to, in place of the notice's text. */
  Body?: ComponentType<{ notice: NoticeEntry }>;
  /** The whole row. */
  Row?: ComponentType<{ notice: NoticeEntry }>;
}
