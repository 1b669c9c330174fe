/** How notices are drawn, by topic. One that isn't listed is a step that opens to what the model was told. */

import { KeyRound, Play, RotateCcw, SlidersHorizontal, SquareTerminal, Truck, UserPen } from "lucide-react";
import { routineNotices } from "../../routines/rows";
import { laterInPlace } from "../../shell/later";
import { workflowNotices } from "../../workflows/rows";
import { worktreeNotices } from "../../worktrees/notices";
import type { NoticeKind } from "./noticeKind";

export const noticeKinds: Record<string, NoticeKind> = {
  ...worktreeNotices,
  ...routineNotices,
  ...workflowNotices,
  command: { icon: SquareTerminal, standsAlone: true },
  moved: { icon: Truck, standsAlone: true },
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
