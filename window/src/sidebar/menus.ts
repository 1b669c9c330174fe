/** The menus of an agent and of a chat, for their rows and for the top of their screens. A feature adds a line. */

import {
  Archive,
  ArchiveRestore,
  CheckCheck,
  CircleDot,
  Download,
  FolderInput,
  Pencil,
  Pin,
  PinOff,
  RotateCcw,
  Smile,
  Trash2,
  UserPen,
} from "lucide-react";
import { type Agent, type Chat, call, sidebar } from "../api";
import type { MenuItem } from "../kit";
import { exportItem, moveItems } from "../moves/menus";
import { navigate, paths } from "../shell/routes";
import { type Handable, handItems } from "../teams/menus";
import * as act from "./actions";

/** Everything in it is done by the agent's own machine. */
export function agentMenu(agent: Agent): MenuItem[] {
  const items = itemsOf(agent);
  if (agent.state !== "unreachable") return items;
  const off = (item: MenuItem) => (item && typeof item === "object" ? { ...item, disabled: true } : item);
  return [{ heading: `${agent.machine} is offline` }, ...items.map(off)];
}

function itemsOf(agent: Agent): MenuItem[] {
  const id = agent.agent;
  const remove = {
    label: "Delete agent",
    icon: Trash2,
    danger: true,
    onSelect: () => act.deleteAgent(agent),
  };
  if (agent.move) return moveItems(agent);
  if (agent.runsOn) return [exportItem(agent), remove];
  if (agent.archived) {
    return [
      {
        label: "Restore",
        icon: ArchiveRestore,
        onSelect: () => call("archive_agent", { agent: id, restore: true }),
      },
      exportItem(agent),
      remove,
    ];
  }
  return [
    { label: "Edit profile", icon: UserPen, onSelect: () => navigate(paths.agent(id, { panel: "profile" })) },
    {
      label: "Change avatar",
      icon: Smile,
      onSelect: () => navigate(paths.agent(id, { panel: "profile", edit: "avatar" })),
    },
    "separator",
    {
      label: agent.pinned ? "Unpin" : "Pin",
      icon: agent.pinned ? PinOff : Pin,
      onSelect: () => call("configure_agent", { agent: id, pinned: !agent.pinned }),
    },
    { label: "Move to", icon: FolderInput, items: moves(agent) },
    {
      label: "Mark all as read",
      icon: CheckCheck,
      disabled: !agent.unread,
      onSelect: () => act.markAgentsRead([agent]),
    },
    { label: "Export chat", icon: Download, items: formats({ chat: agent.chat, title: agent.name }) },
    "separator",
    ...moveItems(agent),
    exportItem(agent),
    "separator",
    { label: "Start over", icon: RotateCcw, onSelect: () => act.startOver(agent) },
    { label: "Archive", icon: Archive, onSelect: () => act.archiveAgent(agent) },
    remove,
  ];
}

export function chatMenu(chat: Handable & Pick<Chat, "unread">): MenuItem[] {
  const chats = [chat.chat];
  return [
    { label: "Rename", icon: Pencil, onSelect: () => act.renameChat(chat) },
    chat.unread
      ? { label: "Mark as read", icon: CheckCheck, onSelect: () => call("mark_read", { chats }) }
      : !chat.archived && {
          label: "Mark unread",
          icon: CircleDot,
          onSelect: () => act.markUnread(chat.chat),
        },
    { label: "Export", icon: Download, items: formats(chat) },
    ...handItems(chat),
    "separator",
    chat.archived
      ? { label: "Restore", icon: ArchiveRestore, onSelect: () => call("archive", { chats, restore: true }) }
      : { label: "Archive", icon: Archive, onSelect: () => act.archiveChat(chat) },
    { label: "Delete", icon: Trash2, danger: true, onSelect: () => act.deleteChat(chat) },
  ];
}

function moves(agent: Agent): MenuItem[] {
  const to = (label: string, section: string | null) => ({
    label,
    checked: (agent.section ?? null) === section,
    onSelect: () => call("configure_agent", { agent: agent.agent, section }),
  });
  return [
    to("No section", null),
    ...sidebar.get().sections.map(({ name, section }) => to(name, section)),
    "separator",
    { label: "New section…", onSelect: () => act.newSection(agent) },
  ];
}

function formats(chat: Pick<Chat, "chat" | "title">): MenuItem[] {
  return [
    { label: "As Markdown", onSelect: () => act.exportChat(chat, "markdown") },
    { label: "As JSON", onSelect: () => act.exportChat(chat, "json") },
  ];
}
