/** What teams add to the Agents group's menu and to a chat's. */

import { Activity, Forward, Pause, Play, Split } from "lucide-react";
import { type Chat, call, sidebar } from "../api";
import { type MenuAction, type MenuItem, toast } from "../kit";
import { openActivity, openHandByLane } from "./dialogs";

export const activityItem: MenuAction = { label: "Agent activity", icon: Activity, onSelect: openActivity };

export function pauseAllItem(allPaused: boolean): MenuAction {
  return allPaused
    ? { label: "Resume all agents", icon: Play, onSelect: () => call("resume", {}) }
    : { label: "Pause all agents", icon: Pause, onSelect: pauseAll };
}

async function pauseAll(): Promise<void> {
  await call("pause", {});
  toast("All agents are paused.", { action: { label: "Resume", onSelect: () => call("resume", {}) } });
}

export type Handable = Pick<Chat, "chat" | "title" | "archived"> &
  Partial<Pick<Chat, "agent" | "parent" | "lane" | "team" | "machine">>;

/** Only a project's own chat can be handed over. */
export function handItems(chat: Handable): MenuItem[] {
  const agents = sidebar.get().agents.filter((agent) => !agent.archived);
  if (chat.agent || chat.parent || chat.archived || !agents.length) return [];
  const holder = chat.team?.holder?.agent;
  const items = agents.map(({ agent, name }) => ({
    label: name,
    checked: agent === holder,
    disabled: agent === holder,
    async onSelect() {
      await call("handoff", { to: agent, chats: [chat.chat] });
      toast(`Handed ${chat.title} to ${name}.`);
    },
  }));
  return [
    { label: "Hand to", icon: Forward, items },
    {
      label: "Hand by lane prefix…",
      icon: Split,
      onSelect: () => openHandByLane(chat.lane ?? "", chat.machine),
    },
  ];
}
