/** Fenced languages that are drawn as something other than code. */

import type { ComponentType } from "react";
import { later } from "../shell/later";

const Chart = later(() => import("../pictures/Picture"), "Chart");

/** By the fence's language. Each is given the text of a fence that has been closed, and may be lazy. */
export const fences: Record<string, ComponentType<{ code: string }>> = {
  mermaid: later(() => import("../pictures/Picture"), "Diagram"),
  "vega-lite": Chart,
  vegalite: Chart,
};
