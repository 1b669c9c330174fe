import { useState } from "react";
import { call, type OutputOf, useAction, useCall } from "../api";
import { machineOnScreen } from "../api/machine";
import {
  attempt,
  Button,
  Card,
  CopyButton,
  confirm,
  Group,
  Loaded,
  moment,
  Refusal,
  Row,
  Select,
  SettingsPage,
  useStore,
  Words,
} from "../kit";

const GRACES = [0, 15, 30, 60, 120, 240, 480];

function inWords(minutes: number): string {
  if (minutes === 0) return "Right away";
  if (minutes % 60) return `After ${minutes} minutes`;
  return minutes === 60 ? "After an hour" : `After ${minutes / 60} hours`;
}

export function MachinePage() {
  const status = useCall("status", {}, { refreshOn: ["awake"] });
  const awake = useCall("wakefulness", {}, { refreshOn: ["awake"] });
  return (
    <SettingsPage
      title={useStore(machineOnScreen) ?? "This machine"}
      description="The host that runs your agents, with the window closed too."
    >
      <Loaded answer={status}>{(found) => <Host status={found} />}</Loaded>
      <Group
        title="Sleep"
        description="Closing the lid still puts it to sleep, and so does a battery at 20%."
      >
        <Loaded answer={awake} rows={1}>
          {(found) => <Sleep awake={found} />}
        </Loaded>
      </Group>
      <Backups />
    </SettingsPage>
  );
}

function Host({ status }: { status: OutputOf<"status"> }) {
  const restart = useAction(() => call("restart", {}));
  async function ask() {
    const agreed = await confirm({
      title: "Restart Lookout?",
      body: "It waits for each turn to finish its step, and they go on by themselves. Background commands end.",
      action: "Restart",
    });
    if (agreed) await restart.run();
  }
  return (
    <>
      <Card>
        <Row
          title={status.machine}
          description={`Lookout ${status.version}, up since ${moment(status.started)}`}
        >
          <Button onClick={ask} busy={restart.busy}>
            Restart
          </Button>
        </Row>
        <Row
          title={status.service ? "Runs as a service" : "Not a service"}
          description={
            status.service ? (
              "It comes back after a crash, and at login."
            ) : (
              <Words text="Run `lookout up` to have it come back after a crash, and at login." />
            )
          }
        />
      </Card>
      <Refusal error={restart.error} />
    </>
  );
}

function Sleep({ awake }: { awake: OutputOf<"wakefulness"> }) {
  if (!awake.available) {
    return (
      <Card>
        <Row
          title="Lookout can't keep this machine awake"
          description="It needs caffeinate or systemd-inhibit."
        />
      </Card>
    );
  }
  const now = awake.holding ? "It is being kept awake now." : awake.batteryLow ? "The battery is low." : "";
  const choices = [...new Set([...GRACES, awake.minutes])].sort((a, b) => a - b);
  return (
    <Card>
      <Row title="Let it sleep" description={`Counted from the end of the last turn. ${now}`}>
        <Select
          value={String(awake.minutes)}
          options={choices.map((minutes) => ({ value: String(minutes), label: inWords(minutes) }))}
          onChange={(minutes) => attempt(call("set_wakefulness", { minutes: Number(minutes) }))}
        />
      </Row>
    </Card>
  );
}

function Backups() {
  const [path, setPath] = useState<string | null>(null);
  const backUp = useAction(async () => setPath((await call("backup", {})).path));
  return (
    <Group title="Backups" description="Chats, agents, memory and keys, in one file. Keep it private.">
      <Card>
        <Row title="Back up now" description="Agents go on working meanwhile.">
          <Button onClick={() => backUp.run()} busy={backUp.busy}>
            Back up
          </Button>
        </Row>
        {path && (
          <Row title={`Saved on ${machineOnScreen.get() ?? "this machine"}`} description={path}>
            <CopyButton text={path} />
          </Row>
        )}
      </Card>
      <Refusal error={backUp.error} />
    </Group>
  );
}
