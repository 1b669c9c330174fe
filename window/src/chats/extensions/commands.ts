/** A chat's commands. Each is in the + menu, and is offered when `/` and its name are typed. */

import { CalendarClock, Download, FoldVertical, type LucideIcon } from "lucide-react";
import { call } from "../../api";
import { toast } from "../../kit";
import { openRoutines } from "../../routines/open";
import { ownerOf } from "../../routines/owner";
import { exportChat } from "../../sidebar/actions";
import type { Open } from "../context";

export interface ChatCommand {
  name: string;
  label: string;
  icon: LucideIcon;
  when?(open: Open): boolean;
  run(open: Open): unknown;
}

const COMPACTED = {
  now: "The earlier conversation is summarised.",
  next_step: "It will be summarised before the next step.",
  nothing: "There is nothing to summarise yet.",
};

export const commands: ChatCommand[] = [
  {
    name: "compact",
    label: "Compact the conversation",
    icon: FoldVertical,
    async run({ chat }) {
      toast("Summarising the earlier conversation…");
      toast(COMPACTED[(await call("compact", { chat: chat.chat })).compacted]);
    },
  },
  {
    name: "routines",
    label: "Routines",
    icon: CalendarClock,
    when: ({ chat }) =>
      !chat.parent && (chat.agent !== null || ["user", "app"].includes(chat.startedBy.kind)),
    run: ({ chat }) => openRoutines(ownerOf(chat)),
  },
  {
    name: "export",
    label: "Export as Markdown",
    icon: Download,
    run: ({ chat }) => exportChat(chat, "markdown"),
  },
];
