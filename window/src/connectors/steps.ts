/** How calls of connectors' tools are worded in a chat. */

import { Plug, Search } from "lucide-react";
import type { CallItem, Values } from "../chats/log/turns";
import type { ToolKind } from "../chats/steps/toolKind";
import { label } from "../chats/words";

export const connectorTools: Record<string, ToolKind> = {
  FindTools: {
    icon: Search,
    verbs: ["Looking for tools:", "Looked for tools:", "look for tools:"],
    subject: ["query"],
    quiet: true,
  },
  CallTool: { icon: Plug, verbs: ["Using", "Used", "use"], subject: ["name"] },
};

/** A call through CallTool is shown as the call that it stands for. */
export function meant(call: CallItem): CallItem {
  const { name, arguments: given } = call.given;
  if (call.name !== "CallTool" || typeof name !== "string" || !connectorTool(name)) return call;
  return { ...call, name, given: typeof given === "object" && given ? (given as Values) : {} };
}

const SUBJECTS = ["query", "q", "title", "subject", "name", "path", "url", "to", "id"];

/** For `mcp__<id>__<tool>`. A name that had to be mended ends in a digest. */
export function connectorTool(name: string): ToolKind | null {
  const [, id, tool] = /^mcp__(.+?)__(.+?)(?:_[0-9a-f]{8})?$/.exec(name) ?? [];
  if (!id || !tool) return null;
  const what = `${id}: ${label(tool).toLowerCase()}`;
  return { icon: Plug, verbs: [`Using ${what}`, `Used ${what}`, `use ${what}`], subject: SUBJECTS };
}
