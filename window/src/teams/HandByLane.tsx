import { useState } from "react";
import { call, useAction, useCall, useSidebar } from "../api";
import { count } from "../chats/words";
import { Dialog, Field, Input, Select, toast } from "../kit";
import { MachineSelect } from "../machines/MachineSelect";
import { elsewhere } from "../machines/place";

const NAMED = 3;

interface Props {
  lane: string;
  /** Where the chat that it was opened from runs. */
  on?: string | null;
  close(): void;
}

export function HandByLane({ lane, on, close }: Props) {
  const { agents: all, machines } = useSidebar();
  const agents = all.filter((agent) => !agent.archived);
  const [machine, setMachine] = useState(elsewhere(on));
  const [typed, setTyped] = useState(lane);
  const [to, setTo] = useState(agents[0]?.agent ?? "");
  const prefix = typed.trim();
  const chats = useCall("fleet", { limit: 2000 }).data?.chats;
  const titles = chats
    ?.filter((chat) => !chat.agent && elsewhere(chat.machine) === machine && chat.lane?.startsWith(prefix))
    .map((chat) => chat.title);
  const hand = useAction(async () => {
    const handed = await call("handoff", { to, lanePrefix: prefix, machine });
    toast(
      `Handed ${count(handed.chats.length, "chat")} to ${agents.find((each) => each.agent === to)?.name}.`,
    );
    close();
  });
  return (
    <Dialog
      size="sm"
      title="Hand by lane prefix"
      description="The agent hears of each chat once it is at rest, and steers it from then on."
      action="Hand over"
      submit={hand}
      disabled={!prefix}
      onClose={close}
    >
      <Field label="Lanes that start with" hint={prefix && titles && matching(titles)}>
        <Input autoFocus value={typed} onChange={(event) => setTyped(event.target.value)} />
      </Field>
      {machines.length > 1 && (
        <Field label="On">
          <MachineSelect value={machine} onChange={setMachine} />
        </Field>
      )}
      <Field label="Agent">
        <Select
          value={to}
          onChange={setTo}
          options={agents.map(({ agent, name }) => ({ value: agent, label: name }))}
        />
      </Field>
    </Dialog>
  );
}

function matching(titles: string[]): string {
  if (!titles.length) return "No chat's lane starts with this.";
  return `${count(titles.length, "chat")}: ${titles.slice(0, NAMED).join(", ")}${titles.length > NAMED ? "…" : ""}`;
}
