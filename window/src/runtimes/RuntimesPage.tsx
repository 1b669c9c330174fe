import { Plus } from "lucide-react";
import { useState } from "react";
import { call, useAction } from "../api";
import { attempt, Button, Dialog, Field, Group, Input, openDialog, SettingsPage } from "../kit";
import { Holds } from "./Holds";
import { Runtimes } from "./Runtimes";

export function RuntimesPage() {
  const add = (
    <Button icon={Plus} onClick={() => openDialog((close) => <AddRuntime close={close} />)}>
      Add a runtime
    </Button>
  );
  return (
    <SettingsPage
      title="Runtimes"
      description="Run chats on a subscription, through the vendor's own agent. Each is then picked like any model."
    >
      <Group title="Programs" actions={add}>
        <Runtimes />
      </Group>
      <Group title="What holds on a runtime" description="It runs its own commands, outside Lookout's loop.">
        <Holds />
      </Group>
    </SettingsPage>
  );
}

/** Split at spaces, except inside quotes. No shell reads it. */
function wordsOf(line: string): string[] {
  const words = line.match(/(?:"[^"]*"|'[^']*'|\S)+/g) ?? [];
  return words.map((word) => word.replace(/"([^"]*)"|'([^']*)'/g, "$1$2"));
}

function AddRuntime({ close }: { close(): void }) {
  const [name, setName] = useState("");
  const [command, setCommand] = useState("");
  const add = useAction(async () => {
    const added = await call("add_runtime", { name: name.trim(), command: wordsOf(command) });
    close();
    attempt(call("check_runtime", { name: added.name }));
  });
  const plain = { autoCapitalize: "none", spellCheck: false };
  return (
    <Dialog
      title="Add a runtime"
      description="Any agent that speaks ACP."
      onClose={close}
      action="Add"
      submit={add}
      disabled={!name.trim() || !command.trim()}
    >
      <Field label="Name" hint="Its models are listed under this name.">
        <Input
          autoFocus
          {...plain}
          placeholder="goose"
          value={name}
          onChange={(event) => setName(event.target.value)}
        />
      </Field>
      <Field label="Command">
        <Input
          {...plain}
          placeholder="goose acp"
          value={command}
          onChange={(event) => setCommand(event.target.value)}
        />
      </Field>
    </Dialog>
  );
}
