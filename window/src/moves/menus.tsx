/** The ways into a move, an export and an import. Their dialogs are fetched when one is first opened. */

import { CircleX, FileDown, FileUp, Laptop, Server } from "lucide-react";
import { type Agent, call, sidebar } from "../api";
import { type MenuAction, type MenuItem, openDialog, toast } from "../kit";
import { noRoomOn } from "../machines/place";
import { later } from "../shell/later";

const MoveDialog = later(() => import("./MoveDialog"), "MoveDialog");
const ExportDialog = later(() => import("./ExportDialog"), "ExportDialog");
const ImportDialog = later(() => import("./ImportDialog"), "ImportDialog");

export function canCancel({ move }: Agent): boolean {
  return move?.phase === "finishing" || move?.phase === "sending" || move?.phase === "offered";
}

export async function cancelMove({ agent, name }: Agent): Promise<void> {
  const { phase, source } = await call("cancel_move", { agent });
  if (phase !== "cancelling") return toast(`${name} stays on ${source}`);
  toast(`${name} has been sent already`, {
    detail: "The move is cancelled when the control plane answers, unless it has landed by then.",
  });
}

/** One for each other machine that runs agents; during a move, the way to cancel it. */
export function moveItems(agent: Agent): MenuItem[] {
  if (agent.runsOn) return [];
  if (agent.move) {
    return [
      { label: "Cancel move", icon: CircleX, disabled: !canCancel(agent), onSelect: () => cancelMove(agent) },
    ];
  }
  const others = sidebar.get().machines.filter((each) => each.name !== agent.machine && each.agents);
  return others.map((each) => ({
    label: `Move to ${each.here ? "this machine" : each.name}`,
    icon: each.here ? Laptop : Server,
    hint: noRoomOn(each),
    disabled: !!noRoomOn(each) || agent.state === "unreachable",
    onSelect: () => openDialog((close) => <MoveDialog agent={agent} to={each.name} close={close} />),
  }));
}

export function exportItem(agent: Agent): MenuItem {
  return {
    label: "Export to file",
    icon: FileDown,
    disabled: agent.state === "unreachable",
    onSelect: () => openDialog((close) => <ExportDialog agent={agent} close={close} />),
  };
}

export function importAgent(): void {
  openDialog((close) => <ImportDialog close={close} />);
}

export const importItem: MenuAction = { label: "Import agent", icon: FileUp, onSelect: importAgent };
