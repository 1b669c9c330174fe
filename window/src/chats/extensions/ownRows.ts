/** Steps that a feature draws as rows of their own, which are never folded away. */

import { teamRows } from "../../teams/rows";
import type { Step } from "../log/turns";
import type { OwnRow } from "./ownRow";

export function ownRowOf(step: Step): OwnRow | undefined {
  return teamRows.find((each) => each.claim(step));
}
