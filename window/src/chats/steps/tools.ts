/** How each tool's calls are worded and drawn. A tool that isn't listed shows its arguments as labelled values. */

import {
  AppWindow,
  BookOpen,
  Brain,
  Eye,
  FilePen,
  FilePlus,
  FileText,
  FolderSearch,
  Globe,
  KeyRound,
  Layers,
  ListChecks,
  MessageCircleQuestion,
  Search,
  SendHorizontal,
  SquareTerminal,
  UserPen,
  Wrench,
} from "lucide-react";
import { connectorTool, connectorTools } from "../../connectors/steps";
import { routineTools } from "../../routines/tools";
import { teamTools } from "../../teams/steps";
import { textOf, type Values } from "../log/turns";
import { label } from "../words";
import { Answered, Command, Edits, NewContent, ProfileSaved, TodoItems } from "./arguments";
import type { ToolKind } from "./toolKind";

const toolKinds: Record<string, ToolKind> = {
  ...routineTools,
  Bash: { icon: SquareTerminal, verbs: ["Running", "Ran", "run"], subject: ["command"], Given: Command },
  Read: { icon: FileText, verbs: ["Reading", "Read", "read"], subject: ["path"] },
  Write: { icon: FilePlus, verbs: ["Writing", "Wrote", "write"], subject: ["path"], Given: NewContent },
  Edit: { icon: FilePen, verbs: ["Editing", "Edited", "edit"], subject: ["path"], Given: Edits },
  Grep: { icon: Search, verbs: ["Searching for", "Searched for", "search for"], subject: ["pattern"] },
  Glob: { icon: FolderSearch, verbs: ["Looking for", "Looked for", "look for"], subject: ["pattern"] },
  Browser: { icon: AppWindow, verbs: ["Browsing:", "Browsed:", "browse:"], subject: ["url", "action"] },
  Skill: {
    icon: BookOpen,
    verbs: ["Reading the skill", "Read the skill", "read the skill"],
    subject: ["name"],
  },
  AskSecret: { icon: KeyRound, verbs: ["Asking for", "Asked for", "ask for"], subject: ["name"] },
  Fetch: { icon: Globe, verbs: ["Fetching", "Fetched", "fetch"], subject: ["url"] },
  Watch: {
    icon: Eye,
    verbs: ["Watching for", "Began watching for", "watch for"],
    subject: ["pattern"],
    Given: Command,
  },
  Jobs: {
    icon: Layers,
    verbs: ["Tending background commands", "Tended background commands", "tend background commands"],
  },
  Todo: {
    icon: ListChecks,
    verbs: ["Updating its to-dos", "Updated its to-dos", "update its to-dos"],
    Given: TodoItems,
    quiet: true,
  },
  AskUser: {
    icon: MessageCircleQuestion,
    verbs: ["Asking you", "Asked you", "ask you"],
    Outcome: Answered,
  },
  Memory: { icon: Brain, verbs: ["Using memory:", "Used memory:", "use memory:"], subject: ["action"] },
  Profile: {
    icon: UserPen,
    verbs: ["Changing a profile", "Changed a profile", "change a profile"],
    Outcome: ProfileSaved,
  },
  ...teamTools,
  ...connectorTools,
  Submit: {
    icon: SendHorizontal,
    verbs: ["Submitting its answer", "Submitted its answer", "submit its answer"],
    quiet: true,
  },
};

export function toolKind(name: string): ToolKind {
  const known = Object.hasOwn(toolKinds, name) && toolKinds[name];
  return (
    known ||
    connectorTool(name) || {
      icon: Wrench,
      verbs: [`Using ${label(name)}`, `Used ${label(name)}`, `use ${label(name)}`],
    }
  );
}

export function subjectOf(name: string, given: Values): string {
  return (toolKind(name).subject ?? []).map((field) => textOf(given[field])).find(Boolean) ?? "";
}
