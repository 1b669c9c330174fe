/** What a project's settings page shows. A feature adds a line. */

import type { ComponentType } from "react";
import type { Project } from "../api";
import { later } from "../shell/later";
import { ProjectPolicyRow } from "../usage/Policy";
import { ModelRow, ModeRow } from "./defaults";

type Part = ComponentType<{ project: Project }>;

/** Each is one or more `Row`s in the card of what its new chats start with. */
export const DEFAULT_ROWS: Record<string, Part> = {
  model: ModelRow,
  mode: ModeRow,
  plan: ProjectPolicyRow,
};

/** Each is a `Group` of its own, under that card. */
export const PROJECT_GROUPS: Record<string, Part> = {
  worktree: later(() => import("../worktrees/Settings"), "WorktreeGroups"),
  sandbox: later(() => import("../sandbox/Sandbox"), "ProjectSandbox"),
  cap: later(() => import("../teams/Caps"), "ProjectCap"),
  workflows: later(() => import("../workflows/Workflows"), "Workflows"),
};
