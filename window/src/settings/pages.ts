/** The pages of Settings, in order, under their headings. A feature adds a line; the palette lists them too. */

import {
  Archive,
  Bell,
  Blocks,
  BookOpen,
  Brain,
  Cpu,
  Gauge,
  HardDrive,
  type LucideIcon,
  MessageSquare,
  MonitorSmartphone,
  Package,
  Plug,
  ScrollText,
  Server,
  SquareTerminal,
  SunMoon,
} from "lucide-react";
import type { ComponentType } from "react";
import { later } from "../shell/later";

interface Page {
  /** Its address is /settings/ and this. */
  name: string;
  label: string;
  icon: LucideIcon;
  /** Other words that find it in the palette. */
  words?: string;
  /** Each machine has its own. List its operations in `api/machine.ts`. */
  perMachine?: boolean;
  /** What it shows syncs between machines. */
  synced?: boolean;
  /** Draws a `SettingsPage`. */
  Page: ComponentType;
}

export const SETTINGS_GROUPS: Record<string, Page[]> = {
  Work: [
    {
      name: "models",
      perMachine: true,
      label: "Models",
      icon: Cpu,
      words: "providers api keys prices",
      Page: later(() => import("./ModelsPage"), "ModelsPage"),
    },
    {
      name: "runtimes",
      perMachine: true,
      label: "Runtimes",
      icon: SquareTerminal,
      words: "subscription claude code codex gemini opencode acp",
      Page: later(() => import("../runtimes/RuntimesPage"), "RuntimesPage"),
    },
    {
      name: "usage",
      perMachine: true,
      label: "Usage",
      icon: Gauge,
      words: "plans tokens cost spending forecast history time zone",
      Page: later(() => import("../usage/UsagePage"), "UsagePage"),
    },
    {
      name: "chat",
      perMachine: true,
      label: "Chat",
      icon: MessageSquare,
      words: "subagents agents without asking capacity cap",
      Page: later(() => import("../teams/Caps"), "ChatPage"),
    },
    {
      name: "archive",
      label: "Archive",
      icon: Archive,
      words: "archived restore",
      Page: later(() => import("./ArchivePage"), "ArchivePage"),
    },
  ],
  "Knowledge and tools": [
    {
      name: "rules",
      synced: true,
      label: "Rules",
      icon: ScrollText,
      words: "instructions agents.md",
      Page: later(() => import("./RulesPage"), "RulesPage"),
    },
    {
      name: "memory",
      synced: true,
      label: "Memory",
      icon: Brain,
      words: "everywhere remember",
      Page: later(() => import("../memory/MemoryPage"), "MemoryPage"),
    },
    {
      name: "skills",
      synced: true,
      perMachine: true,
      label: "Skills",
      icon: BookOpen,
      words: "playbooks skill.md claude code codex visualize",
      Page: later(() => import("../skills/SkillsPage"), "SkillsPage"),
    },
    {
      name: "connectors",
      synced: true,
      label: "Connectors",
      icon: Plug,
      words: "mcp servers tools gmail sign in api key",
      perMachine: true,
      Page: later(() => import("../connectors/ConnectorsPage"), "ConnectorsPage"),
    },
    {
      name: "plugins",
      synced: true,
      perMachine: true,
      label: "Plugins",
      icon: Package,
      words: "install bundle browser",
      Page: later(() => import("../plugins/PluginsPage"), "PluginsPage"),
    },
  ],
  "Machines and access": [
    {
      name: "machine",
      perMachine: true,
      label: "This machine",
      icon: HardDrive,
      words: "sleep awake backup restart service version",
      Page: later(() => import("../upkeep/MachinePage"), "MachinePage"),
    },
    {
      name: "machines",
      label: "Machines",
      icon: Server,
      words: "control plane servers add join remove recovery key drain",
      Page: later(() => import("../machines/account/MachinesPage"), "MachinesPage"),
    },
    {
      name: "devices",
      label: "Devices",
      icon: MonitorSmartphone,
      words: "phone sign in link qr address",
      Page: later(() => import("./DevicesPage"), "DevicesPage"),
    },
    {
      name: "apps",
      label: "App access",
      icon: Blocks,
      words: "mcp server connect claude code codex cursor",
      Page: later(() => import("../apps/AppsPage"), "AppsPage"),
    },
  ],
  Personal: [
    {
      name: "notifications",
      label: "Notifications",
      icon: Bell,
      words: "push ntfy telegram slack apprise",
      Page: later(() => import("../notifications/NotificationsPage"), "NotificationsPage"),
    },
    {
      name: "appearance",
      label: "Appearance",
      icon: SunMoon,
      words: "theme",
      Page: later(() => import("./AppearancePage"), "AppearancePage"),
    },
  ],
};

export const SETTINGS_PAGES = Object.values(SETTINGS_GROUPS).flat();
