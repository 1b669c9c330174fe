/** How much may run at once: in a turn, on the machine and in a project. */

import { call, type Project, Refused, useCall } from "../api";
import { machineOnScreen } from "../api/machine";
import { count } from "../chats/words";
import { attempt, Card, Group, Loaded, Row, SavedInput, SettingsPage, useStore } from "../kit";
import { useControls } from "./controls";

const LARGEST = 10_000;

function useCapacity() {
  return useCall("capacity", {}, { refreshOn: ["team", "chats"] });
}

interface AmountProps {
  value: number | null;
  /** What an empty field means. */
  placeholder: string;
  save(amount: number | null): Promise<unknown>;
}

export function Amount({ value, placeholder, save }: AmountProps) {
  const parsed = (text: string) => {
    if (!text) return null;
    const amount = /^\d+$/.test(text) ? Number(text) : 0;
    if (amount >= 1 && amount <= LARGEST) return amount;
    const message = `“${text}” isn't a whole number from 1 to ${LARGEST.toLocaleString("en")}.`;
    throw new Refused({ code: "invalid_input", message, next: "Type one, or leave the field empty." });
  };
  return (
    <span className="amount">
      <SavedInput
        inputMode="numeric"
        placeholder={placeholder}
        value={value?.toString() ?? ""}
        onSave={(text) => attempt(() => save(parsed(text)))}
      />
    </span>
  );
}

const USUAL_ALLOWANCE = 24;

export function ChatPage() {
  const [controls, capacity] = [useControls(), useCapacity()];
  const machine = useStore(machineOnScreen);
  return (
    <SettingsPage title="Chat" description="How much may run at once.">
      <Group title="Subagents">
        <Loaded answer={controls} rows={1}>
          {({ agentsWithoutAsking }) => (
            <Card>
              <Row
                title="Agents without asking"
                description="How many subagents and chats one turn may start or steer, on any machine. Past that, it asks you."
              >
                <Amount
                  value={agentsWithoutAsking}
                  placeholder={`${USUAL_ALLOWANCE}`}
                  save={(amount) => call("set_allowance", { agentsWithoutAsking: amount ?? USUAL_ALLOWANCE })}
                />
              </Row>
            </Card>
          )}
        </Loaded>
      </Group>
      <Group title={machine ?? "This machine"}>
        <Loaded answer={capacity} rows={1}>
          {({ most, bySize, running }) => (
            <Card>
              <Row
                title="Chats at once"
                description={`The rest wait in line. Left empty it is ${bySize}, from the machine's memory. ${nowRunning(running)}`}
              >
                <Amount
                  value={most === bySize ? null : most}
                  placeholder={`${bySize}`}
                  save={(most) => call("set_capacity", { most })}
                />
              </Row>
            </Card>
          )}
        </Loaded>
      </Group>
    </SettingsPage>
  );
}

export function ProjectCap({ project: { project } }: { project: Project }) {
  return (
    <Group
      title="Running chats"
      description="Past the cap, chats wait in line. An agent that works here can change it too."
    >
      <Loaded answer={useCapacity()} rows={1}>
        {({ projects }) => {
          const {
            most = null,
            running = 0,
            changedBy,
          } = projects.find((each) => each.project === project) ?? {};
          const by = changedBy
            ? ` Last changed by ${changedBy.kind === "user" ? "you" : changedBy.name}.`
            : "";
          return (
            <Card>
              <Row title="Chats at once" description={nowRunning(running) + by}>
                <Amount
                  value={most}
                  placeholder="No cap"
                  save={(most) => call("set_capacity", { project, most })}
                />
              </Row>
            </Card>
          );
        }}
      </Loaded>
    </Group>
  );
}

function nowRunning(running: number): string {
  return running ? `${count(running, "chat is", "chats are")} running now.` : "None is running now.";
}
