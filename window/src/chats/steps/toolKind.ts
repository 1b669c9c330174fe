/** How one tool's calls are worded and drawn. */

import type { LucideIcon } from "lucide-react";
import type { ComponentType } from "react";
import type { CallItem, Values } from "../log/turns";

export interface ToolKind {
  icon: LucideIcon;
  /** The verb while it runs, once it ran, and after "Couldn't" or "wants to". */
  verbs: [doing: string, did: string, bare: string];
  /** The arguments that name what it acts on; the first that is given follows the verb. */
  subject?: string[];
  /** All of its arguments: an approval shows this. Left out, they are labelled values. */
  Given?: ComponentType<{ given: Values }>;
  /** A result that went well adds nothing to the arguments. */
  quiet?: boolean;
  /** Drawn in place of the step once it succeeded, and never folded away. */
  Outcome?: ComponentType<{ call: CallItem }>;
  /** The whole step, for a tool whose words depend on what it was asked. */
  Step?: ComponentType<{ call: CallItem }>;
}
