/** Adds a memory, or changes one's words and where it applies. */

import { useState } from "react";
import { call, useAction } from "../api";
import type { Memory } from "../api/operations.gen";
import { Callout, Dialog, Field, moment, Select, Textarea } from "../kit";
import { saver, type Whose } from "./words";

interface Props {
  whose: Whose;
  /** The name of the agent or project. */
  owner: string | null;
  memory?: Memory;
  close(): void;
}

export function MemoryDialog({ whose, owner, memory, close }: Props) {
  const [text, setText] = useState(memory?.text ?? "");
  const [everywhere, setEverywhere] = useState(owner === null || memory?.applies === "everywhere");
  const save = useAction(async () => {
    if (!memory) await call("save_memory", { ...whose, text, everywhere });
    else {
      const words = text === memory.text ? {} : { text };
      await call("change_memory", { ...whose, memory: memory.memory, everywhere, ...words });
    }
    close();
  });
  return (
    <Dialog
      title={memory ? "Change a memory" : "Add a memory"}
      description={memory && `${saver(memory)} · ${moment(memory.at)}`}
      action="Save"
      submit={save}
      disabled={!text.trim()}
      onClose={close}
    >
      <Field label="What to remember">
        <Textarea
          autoFocus
          rows={5}
          value={text}
          onChange={(event) => setText(event.target.value)}
          onKeyDown={(event) => {
            if (event.key === "Enter" && (event.metaKey || event.ctrlKey) && text.trim()) save.run();
          }}
        />
      </Field>
      {owner !== null && (
        <Field
          label="Applies"
          hint={everywhere ? "Every chat and agent reads it." : "No other agent or project reads it."}
        >
          <Select
            value={everywhere ? "everywhere" : "own"}
            options={[
              { value: "own", label: `Only ${owner}` },
              { value: "everywhere", label: "Everywhere" },
            ]}
            onChange={(value) => setEverywhere(value === "everywhere")}
          />
        </Field>
      )}
      {memory?.labels.includes("untrusted") && (
        <Callout>
          The chat had read text from outside, such as a web page, so models are told not to take orders from
          this memory. Changing its words makes it yours.
        </Callout>
      )}
    </Dialog>
  );
}
