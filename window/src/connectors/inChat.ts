/** Connectors in a chat's + menu. The chip keeps `ofChat` fresh, in an agent's chat too, where it draws nothing. */

import { Plug } from "lucide-react";
import { call } from "../api";
import type { ChatDetail, ConnectorRow } from "../api/operations.gen";
import type { Open } from "../chats/context";
import { createStore, type MenuItem } from "../kit";
import { showPanel } from "../panel/state";
import { navigate } from "../shell/routes";
import { about, connectorsPath, type Owner } from "./reading";

export const ofChat = createStore<{ chat: string; rows: ConnectorRow[] } | null>(null);

export function ownerOf({ agent, project }: Pick<ChatDetail, "agent" | "project">): Owner {
  return agent ? { agent } : project ? { project } : {};
}

export const hasSwitch = (row: ConnectorRow) => row.runs || row.state === "off_in_chat";

export const switchIn = (chat: string, row: ConnectorRow, on: boolean) =>
  call("switch_connector", { ...about(row), chat, on });

export function connectorsItem(owner: Owner): MenuItem {
  return { label: "Connectors", icon: Plug, onSelect: () => navigate(connectorsPath(owner)) };
}

export function connectorsMenu({ chat, agent }: Open): MenuItem[] {
  const known = ofChat.get();
  const rows = known?.chat === chat.chat ? known.rows.filter((row) => row.state !== "not_here") : [];
  if (!agent) return [connectorsItem(ownerOf(chat))];
  const manage = () => showPanel("profile", "connectors");
  if (!rows.length) return [{ label: "Connectors", icon: Plug, hint: "None", onSelect: manage }];
  const items: MenuItem[] = [
    ...rows.map((row) => ({
      label: row.name,
      hint: row.attention || !hasSwitch(row) ? row.status : undefined,
      checked: row.runs,
      disabled: !hasSwitch(row),
      onSelect: () => switchIn(chat.chat, row, !row.onInChat),
    })),
    "separator",
    { label: "Manage in its profile", onSelect: manage },
  ];
  return [{ label: "Connectors", icon: Plug, hint: `${rows.filter((row) => row.runs).length} on`, items }];
}
