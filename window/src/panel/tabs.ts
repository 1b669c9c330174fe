/** The side panel's tabs, in order. Each reads `useChat()`, and may be lazy. */

import type { ComponentType } from "react";
import { Profile } from "../agents/profile/Profile";
import type { Open } from "../chats/context";
import { later } from "../shell/later";
import { Files } from "./files/Files";

export interface PanelTab {
  /** As in `?panel=`. */
  value: string;
  label: string;
  when?(open: Open): boolean;
  Content: ComponentType;
}

export const panelTabs: PanelTab[] = [
  { value: "profile", label: "Profile", when: ({ agent }) => agent !== null, Content: Profile },
  { value: "files", label: "Files", Content: Files },
  {
    value: "changes",
    label: "Changes",
    when: ({ agent }) => agent === null,
    Content: later(() => import("../changes/ChangesTab"), "ChangesTab"),
  },
  { value: "memory", label: "Memory", Content: later(() => import("../memory/MemoryTab"), "MemoryTab") },
  {
    value: "terminal",
    label: "Terminal",
    Content: later(() => import("./terminal/TerminalTab"), "TerminalTab"),
  },
];
