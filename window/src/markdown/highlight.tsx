/** Syntax colours. The grammars are heavy, so this module is loaded when the first code is shown. */

import { common, createLowlight } from "lowlight";
import type { ReactNode } from "react";

const lowlight = createLowlight(common);
type Node = ReturnType<typeof lowlight.highlight>["children"][number];

export function highlight(code: string, language: string): ReactNode {
  return lowlight.registered(language) ? lowlight.highlight(language, code).children.map(draw) : code;
}

function draw(node: Node, index: number): ReactNode {
  if (node.type !== "element") return node.type === "text" ? node.value : null;
  return (
    <span key={index} className={[node.properties.className].flat().join(" ")}>
      {node.children.map(draw)}
    </span>
  );
}
