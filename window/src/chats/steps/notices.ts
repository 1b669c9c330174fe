/** How notices are drawn, by topic. One that isn't listed is a step that opens to what the model was told. */

import {
  KeyRound,
  type LucideIcon,
  Play,
  RotateCcw,
  SlidersHorizontal,
  SquareTerminal,
  UserPen,
} from "lucide-react";
import type { ComponentType } from "react";
import type { NoticeEntry } from "../../api/operations.gen";
import { routineNotices } from "../../routines/rows";
import { laterInPlace } from "../../shell/later";
import { workflowNotices } from "../../workflows/rows";
import { worktreeNotices } from "../../worktrees/notices";

export interface NoticeKind {
  icon?: LucideIcon;
  /** In an agent's chat it is a row among the messages, rather than one of the steps. */
  standsAlone?: boolean;
  /** What the row opens to, in place of the notice's text. */
  Body?: ComponentType<{ notice: NoticeEntry }>;
  /** The whole row. */
  Row?: ComponentType<{ notice: NoticeEntry }>;
}

export const noticeKinds: Record<string, NoticeKind> = {
  ...worktreeNotices,
  ...routineNotices,
  ...workflowNotices,
  command: { icon: SquareTerminal, standsAlone: true },
  profile: { icon: UserPen, standsAlone: true },
  restart: { icon: RotateCcw },
  retry: { icon: Play },
  secret_added: { icon: KeyRound, standsAlone: true },
  secret_wanted: {
    standsAlone: true,
    Row: laterInPlace(() => import("../../secrets/Secrets"), "SecretWanted"),
  },
  settings: { icon: SlidersHorizontal, standsAlone: true },
};
