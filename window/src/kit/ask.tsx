/** The two small questions: "are you sure?" and "what should it be called?". */

import { type ReactNode, useState } from "react";
import { Button } from "./Button";
import { Dialog, openDialog } from "./Dialog";
import { Field, Input } from "./Field";
import { problemOf } from "./problem";

interface Confirmation {
  title: string;
  body: ReactNode;
  /** The button's words, such as "Delete agent". */
  action: string;
  danger?: boolean;
}

export function confirm({ title, body, action, danger }: Confirmation): Promise<boolean> {
  return new Promise((resolve) =>
    openDialog((close) => {
      const answer = (yes: boolean) => () => {
        close();
        resolve(yes);
      };
      const footer = (
        <>
          <Button autoFocus={danger} onClick={answer(false)}>
            Cancel
          </Button>
          <Button autoFocus={!danger} variant={danger ? "danger" : "primary"} onClick={answer(true)}>
            {action}
          </Button>
        </>
      );
      return <Dialog size="sm" title={title} description={body} footer={footer} onClose={answer(false)} />;
    }),
  );
}

interface Naming {
  title: string;
  description?: string;
  label?: string;
  value?: string;
  maxLength?: number;
  action: string;
  /** If it rejects, the dialog stays open and says why. */
  save(text: string): Promise<unknown>;
}

export function askForText(naming: Naming): void {
  openDialog((close) => <TextDialog {...naming} close={close} />);
}

function TextDialog({ label = "Name", value = "", close, ...naming }: Naming & { close(): void }) {
  const [text, setText] = useState(value);
  const [busy, setBusy] = useState(false);
  const [error, setError] = useState<string | null>(null);
  function submit() {
    setBusy(true);
    naming.save(text.trim()).then(close, (refusal) => {
      const { message, next } = problemOf(refusal);
      setError(`${message} ${next}`);
      setBusy(false);
    });
  }

  return (
    <Dialog
      size="sm"
      title={naming.title}
      description={naming.description}
      action={naming.action}
      submit={{ run: submit, busy }}
      disabled={!text.trim()}
      onClose={close}
    >
      <Field label={label} error={error}>
        <Input
          autoFocus
          value={text}
          maxLength={naming.maxLength}
          onFocus={(event) => event.target.select()}
          onChange={(event) => setText(event.target.value)}
        />
      </Field>
    </Dialog>
  );
}
