import { Laptop, Server, Settings2 } from "lucide-react";
import { sidebar } from "../api";
import type { Open } from "../chats/context";
import type { MenuItem } from "../kit";
import { moveItems } from "../moves/menus";
import { navigate, paths } from "../shell/routes";
import { newAgent } from "../sidebar/actions";
import { machineLabel, noRoomOn } from "./place";

/** Empty unless another machine runs agents. */
export function newAgentOn(given: { section?: string } = {}): MenuItem[] {
  const machines = sidebar.get().machines.filter((each) => each.here || each.agents);
  if (machines.length < 2) return [];
  return machines.map((each) => ({
    label: machineLabel(each),
    icon: each.here ? Laptop : Server,
    hint: noRoomOn(each),
    disabled: !!noRoomOn(each),
    onSelect: () => newAgent({ ...given, machine: each.machine }),
  }));
}

/** In an agent's + menu: where it runs. */
export function machineMenu({ agent }: Open): MenuItem[] {
  if (!agent) return [];
  const label = sidebar.get().machines.length > 1 ? "Machines" : "Add a machine to move it to";
  return [
    {
      label: "Machine",
      icon: Server,
      hint: agent.machine,
      items: [
        { heading: `Runs on ${agent.machine}` },
        ...moveItems(agent),
        "separator",
        { label, icon: Settings2, onSelect: () => navigate(paths.settings("machines")) },
      ],
    },
  ];
}
