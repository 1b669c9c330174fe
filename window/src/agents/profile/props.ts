/** What each row of a profile is given. */

import type { Agent } from "../../api";

export interface RowProps {
  agent: Agent;
}

export interface ViewProps extends RowProps {
  /** What follows the slash in `showPanel("profile", "connectors/KEY")`. */
  item: string;
  back(): void;
}
