/** What features add after the title at the top of a chat, such as a branch. Each reads `useChat()`. */

import type { ComponentType } from "react";
import { FallbackBadge } from "../../usage/FallbackBadge";
import { WorktreeBadge } from "../../worktrees/Badges";

export const topBarBadges: Record<string, ComponentType> = {
  worktree: WorktreeBadge,
  fallback: FallbackBadge,
};
