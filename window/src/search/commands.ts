/** The palette's commands: the menu of what is open, then those that work anywhere. A feature adds a line. */

import {
  BotMessageSquare,
  FolderPlus,
  Keyboard,
  ListPlus,
  Monitor,
  Moon,
  PanelLeft,
  Settings,
  SquarePen,
  Sun,
} from "lucide-react";
import { sidebar } from "../api";
import { type MenuAction, type MenuItem, matches } from "../kit";
import { importItem } from "../moves/menus";
import { addProject } from "../projects/adding";
import { SETTINGS_PAGES } from "../settings/pages";
import { theme } from "../shell/looks";
import { newChatHere } from "../shell/moves";
import { isRail, setRail } from "../shell/room";
import { navigate, paths } from "../shell/routes";
import { showShortcuts } from "../shell/ShortcutSheet";
import { SHORTCUTS } from "../shell/shortcuts";
import { newAgent, newSection } from "../sidebar/actions";
import { agentMenu, chatMenu } from "../sidebar/menus";
import { activityItem } from "../teams/menus";
import type { Result } from "./scope";

/** `words` are other words that find it. */
type Command = MenuAction & { words?: string };

function anywhere(): Command[] {
  return [
    { label: "New agent", icon: BotMessageSquare, keys: SHORTCUTS.newAgent.keys, onSelect: () => newAgent() },
    { label: "New chat", icon: SquarePen, keys: SHORTCUTS.newChat.keys, onSelect: newChatHere },
    {
      label: "Add a project",
      icon: FolderPlus,
      words: "new open folder clone scratch",
      onSelect: addProject,
    },
    importItem,
    { label: "New section", icon: ListPlus, onSelect: () => newSection() },
    { ...activityItem, words: "team conversations messages" },
    {
      label: "Settings",
      icon: Settings,
      keys: SHORTCUTS.settings.keys,
      onSelect: () => navigate(paths.settings()),
    },
    ...SETTINGS_PAGES.map(({ name, label, icon, words }) => ({
      label: `Settings: ${label}`,
      icon,
      words,
      onSelect: () => navigate(paths.settings(name)),
    })),
    { label: "Light theme", icon: Sun, onSelect: () => theme.set("light") },
    { label: "Dark theme", icon: Moon, onSelect: () => theme.set("dark") },
    { label: "System theme", icon: Monitor, onSelect: () => theme.set("system") },
    {
      label: isRail() ? "Widen the sidebar" : "Narrow the sidebar",
      icon: PanelLeft,
      keys: SHORTCUTS.sidebar.keys,
      onSelect: () => setRail(!isRail()),
    },
    {
      label: "Keyboard shortcuts",
      icon: Keyboard,
      keys: SHORTCUTS.shortcuts.keys,
      words: "help",
      onSelect: showShortcuts,
    },
  ];
}

export function commands(query: string): Result[] {
  const { agents, chats } = sidebar.get();
  const here = location.pathname;
  const agent = agents.find((each) => here === paths.agent(each.agent) || here === paths.chat(each.chat));
  const chat = chats.find((each) => here === paths.chat(each.chat));
  const menu = agent ? agentMenu(agent) : chat ? chatMenu(chat) : [];
  const listed = (group: string, all: Command[]) =>
    all
      .filter(({ label, words = "" }) => matches(query, `${label} ${words}`))
      .map(({ label, icon, keys, onSelect }) => ({
        id: `${group} ${label}`,
        group,
        label,
        icon,
        keys,
        onSelect: () => onSelect?.(),
      }));
  return [...listed("Commands", anywhere()), ...listed(agent ? "This agent" : "This chat", flattened(menu))];
}

function flattened(items: MenuItem[]): MenuAction[] {
  return items.flatMap((item) => {
    if (!item || item === "separator" || "heading" in item || item.disabled || item.checked) return [];
    if (!item.items) return [item];
    return flattened(item.items).map((inner) => ({
      ...inner,
      icon: item.icon,
      label: `${item.label}: ${inner.label}`,
    }));
  });
}
