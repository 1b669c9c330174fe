/** What features add beside the project on the New chat screen. */

import type { ComponentType } from "react";
import type { InputOf, Project } from "../../api";
import { WorktreeSwitch } from "../../worktrees/WorktreeSwitch";

export type StartFields = Partial<InputOf<"delegate">>;

export interface NewChatFieldProps {
  project: Project;
  /** What will go to `delegate` with the prompt. It is emptied when the project changes. */
  fields: StartFields;
  onChange(changes: StartFields): void;
}

export const newChatFields: Record<string, ComponentType<NewChatFieldProps>> = { worktree: WorktreeSwitch };
