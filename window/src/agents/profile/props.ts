/** What each row of a profile is given. */

import type { Agent } from "../../api";

export interface RowProps {
  agent: Agent;
}
