/** What the message box offers while a `/command` or an `@name` is being typed. */

import { AtSign, BookOpen, FileText, type LucideIcon } from "lucide-react";
import { useCall, useSidebar } from "../../api";

export interface SlashCommand {
  name: string;
  label: string;
  icon: LucideIcon;
  run(): unknown;
}

export interface Suggestion {
  label: string;
  hint: string;
  icon: LucideIcon;
  /** What takes the place of the typed word. */
  insert: string;
  run?(): unknown;
  /** The heading that it is listed under. */
  group?: string;
}

/** Whose files are offered: a chat's or, before there is one, a project's. */
export interface FolderOf {
  chat?: string;
  project?: string;
}

const MOST = 8;

/** `word` is the `/…` or `@…` that ends at the caret, or empty. */
export function useSuggestions(beforeCaret: string, commands: SlashCommand[], { chat, project }: FolderOf) {
  const word =
    /^\/[\w-]*$/.exec(beforeCaret)?.[0] ??
    /\s(\/vis[a-z]*)$/.exec(beforeCaret.slice(-20))?.[1] ??
    /(?:^|[\s(])(@[^\s@]{0,100})$/.exec(beforeCaret.slice(-200))?.[1] ??
    "";
  const query = word.slice(1).toLowerCase();
  const mention = word.startsWith("@");
  const { agents } = useSidebar();
  const wanted = { query, limit: MOST };
  const ofChat = useCall("find_files", mention && chat ? { chat, ...wanted } : null, { keep: true });
  const ofProject = useCall("find_project_files", mention && project ? { project, ...wanted } : null, {
    keep: true,
  });
  const files = chat ? ofChat : ofProject;
  const skills = useSkills(word, chat ? { chat } : { project });

  const offered: Suggestion[] = mention
    ? [
        ...agents
          .filter(
            (agent) => !agent.archived && agent.chat !== chat && agent.name.toLowerCase().includes(query),
          )
          .slice(0, MOST / 2)
          .map(({ name, description }) => ({
            label: name,
            hint: description || "Agent",
            icon: AtSign,
            insert: `@${name} `,
            group: "Agents",
          })),
        ...skills,
        ...(files.data?.paths ?? []).filter((path) => hasInOrder(path, query)).map(fileSuggestion),
      ]
    : commands
        .filter((command) => word && word === beforeCaret && command.name.startsWith(query))
        .map(({ name, label, icon, run }) => ({ label: `/${name}`, hint: label, icon, insert: "", run }));
  return { word, offered: mention ? offered : [...offered, ...skills] };
}

/** After `@`, those whose name has the word in it. After `/`, visualize, until it is typed in full. */
function useSkills(word: string, owner: FolderOf): Suggestion[] {
  const query = word
    .slice(1)
    .toLowerCase()
    .replace(/^skill:/, "");
  const mention = word.startsWith("@");
  const skills = useCall("skills", word ? owner : null).data?.skills ?? [];
  return skills
    .filter(
      ({ offered, name }) =>
        offered &&
        (mention
          ? name.toLowerCase().includes(query)
          : name === "visualize" && name.startsWith(query) && name !== query),
    )
    .slice(0, query ? MOST : MOST / 2)
    .map(({ name, description }) => ({
      label: mention ? name : `/${name}`,
      hint: description,
      icon: BookOpen,
      insert: mention ? `@skill:${name} ` : `/${name} `,
      group: mention ? "Skills" : undefined,
    }));
}

/** The last answer shows while the next is on its way, so what no longer matches is left out. */
function hasInOrder(path: string, letters: string): boolean {
  let from = 0;
  return [...letters].every((letter) => {
    from = path.toLowerCase().indexOf(letter, from) + 1;
    return from > 0;
  });
}

function fileSuggestion(path: string): Suggestion {
  const slash = path.lastIndexOf("/");
  const insert = /\s/.test(path) ? `@"${path}" ` : `@${path} `;
  const hint = path.slice(0, Math.max(slash, 0));
  return { label: path.slice(slash + 1), hint, icon: FileText, insert, group: "Files" };
}
