/** How the calls about routines and workflows are worded. */

import { CalendarClock, CircleSlash, Workflow } from "lucide-react";
import type { ToolKind } from "../chats/steps/toolKind";

export const routineTools: Record<string, ToolKind> = {
  Routine: {
    icon: CalendarClock,
    verbs: ["Tending routines", "Tended routines", "tend routines"],
    subject: ["name"],
  },
  NothingToReport: {
    icon: CircleSlash,
    verbs: ["Ending its run", "Found nothing to report", "end its run"],
    quiet: true,
  },
  Workflow: {
    icon: Workflow,
    verbs: ["Using workflows", "Used workflows", "use workflows"],
    subject: ["name"],
  },
};
