/** A place that the palette looks in, and what it finds there. */

import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";

export interface Result {
  id: string;
  /** The heading that it stands under. */
  group: string;
  label: string;
  detail?: string;
  hint?: string;
  keys?: string;
  icon?: LucideIcon;
  leading?: ReactNode;
  /** Left out, picking it asks the scope for one more page. */
  onSelect?(): unknown;
}

export interface Scope {
  label: string;
  placeholder: string;
  /** What the window already knows: shown at each keystroke. */
  known?(query: string): Result[];
  /** What the host is asked for, once typing pauses. It is listed after what is known, and `note` says what it lacks. */
  ask?(query: string, pages: number, note: (leftOut: string) => void): Promise<Result[]>;
}
