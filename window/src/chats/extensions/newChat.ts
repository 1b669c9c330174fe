/** What features add beside the project on the New chat screen. */

import type { ComponentType } from "react";
import { WorktreeSwitch } from "../../worktrees/WorktreeSwitch";
import type { NewChatFieldProps } from "./newChatField";

export const newChatFields: Record<string, ComponentType<NewChatFieldProps>> = { worktree: WorktreeSwitch };
