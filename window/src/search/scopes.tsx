/** What the palette can look through, in the order of its tabs. A feature adds a scope to `SCOPES`. */

import { Folder, MessageSquare } from "lucide-react";
import { Avatar } from "../agents/Avatar";
import { call, sidebar } from "../api";
import { age, matches } from "../kit";
import { projectLabel } from "../machines/place";
import { navigate, paths } from "../shell/routes";
import { workScope } from "../teams/workScope";
import { commands } from "./commands";
import type { Result, Scope } from "./scope";

export const SCOPES: Scope[] = [
  {
    label: "All",
    placeholder: "Search or type a command",
    known: (query) => [
      ...agents(query).slice(0, 5),
      ...chats(query).slice(0, 5),
      ...projects(query).slice(0, 4),
      ...commands(query),
    ],
    ask: messages,
  },
  {
    label: "Chats",
    placeholder: "Search every chat",
    known: (query) => chats(query).slice(0, 30),
    ask: messages,
  },
  workScope,
  { label: "Commands", placeholder: "Type a command", known: commands },
];

function agents(query: string): Result[] {
  const found = sidebar
    .get()
    .agents.filter(
      (agent) => (query || !agent.archived) && matches(query, `${agent.name} ${agent.description}`),
    );
  return found
    .toSorted((one, other) => Number(matches(query, other.name)) - Number(matches(query, one.name)))
    .map((agent) => ({
      id: agent.chat,
      group: "Agents",
      label: agent.name,
      detail: agent.description,
      hint: agent.archived ? "Archived" : undefined,
      leading: <Avatar agent={agent} size={18} />,
      onSelect: () => navigate(paths.agent(agent.agent)),
    }));
}

function chats(query: string): Result[] {
  const state = sidebar.get();
  return state.chats
    .filter((chat) => !chat.archived && !chat.parent && chat.project && matches(query, chat.title))
    .toSorted((one, other) => Date.parse(other.updated) - Date.parse(one.updated))
    .map((chat) => ({
      id: chat.chat,
      group: query ? "Chats" : "Recent chats",
      label: chat.title,
      detail: state.projects.find((project) => project.project === chat.project)?.name,
      hint: age(chat.updated),
      icon: MessageSquare,
      onSelect: () => navigate(paths.chat(chat.chat)),
    }));
}

function projects(query: string): Result[] {
  return sidebar
    .get()
    .projects.filter((project) => query && matches(query, project.name))
    .map(({ project, ...named }) => ({
      id: project,
      group: "Projects",
      label: projectLabel(named),
      hint: "New chat",
      icon: Folder,
      onSelect: () => navigate(paths.newChat(project)),
    }));
}

async function messages(query: string, _pages: number, note: (leftOut: string) => void): Promise<Result[]> {
  if (!query) return [];
  const { hits, unsearched } = await call("search", { query });
  if (unsearched?.length) note(`Not searched, being offline: ${unsearched.join(", ")}.`);
  return hits.map((hit) => {
    const agent = sidebar.get().agents.find((each) => each.chat === hit.chat);
    return {
      id: hit.seq === null ? hit.chat : `${hit.chat} ${hit.seq}`,
      group: "Found in chats",
      label: hit.title,
      detail: hit.snippet,
      hint: hit.archived ? "Archived" : age(hit.updated),
      icon: MessageSquare,
      leading: agent && <Avatar agent={agent} size={18} />,
      onSelect: () =>
        navigate(agent ? paths.agent(agent.agent, { at: hit.seq }) : paths.chat(hit.chat, { at: hit.seq })),
    };
  });
}
