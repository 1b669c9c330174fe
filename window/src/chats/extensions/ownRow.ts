/** A step that a feature draws as a row of its own. */

import type { ComponentType, ReactNode } from "react";
import type { Step } from "../log/turns";

export interface OwnRowProps {
  steps: Step[];
  /** What stands beside a row that speaks. */
  children?: ReactNode;
}

export interface OwnRow {
  Row: ComponentType<OwnRowProps>;
  /** Whether it draws this step. Neighbours that give the same string are one row. */
  claim(step: Step): boolean | string;
  /** It is a message to the user, and counts as one. */
  speaks?: boolean;
}
