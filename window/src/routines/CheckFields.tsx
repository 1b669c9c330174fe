/** A routine's check, and a way to try it before it is saved. */

import { useState } from "react";
import { call, useAction } from "../api";
import type { CheckFirst, TriedCheck } from "../api/operations.gen";
import { Button, Callout, Field, Input, type Option, Refusal, Select, Textarea } from "../kit";
import type { Owner } from "./owner";

const CONDITIONS: Option<CheckFirst["when"]>[] = [
  { value: "changes", label: "When its output changes" },
  { value: "output", label: "When it prints anything" },
  { value: "succeeds", label: "When it succeeds (exit 0)" },
  { value: "fails", label: "When it fails" },
];

interface Props {
  owner: Owner;
  check: CheckFirst;
  onChange(check: CheckFirst): void;
  /** The check reads each event on its input. */
  forEvents: boolean;
}

export function CheckFields({ owner, check, onChange, forEvents }: Props) {
  const [sample, setSample] = useState("");
  const [tried, setTried] = useState<{ asked: string; found: TriedCheck }>();
  const given = { ...owner, check, input: forEvents ? sample : "" };
  const asked = JSON.stringify(given);
  const test = useAction(async () => setTried({ asked, found: await call("test_check", given) }));
  return (
    <div className="stack">
      <Field
        label="Check first"
        hint="A command that decides, at no token cost, whether the prompt runs. Optional."
      >
        <Input
          className="mono"
          placeholder={forEvents ? `jq -e '.severity == "high"'` : "gh pr list --search review-requested:@me"}
          spellCheck={false}
          autoCapitalize="off"
          value={check.command}
          onChange={(event) => onChange({ ...check, command: event.target.value })}
        />
      </Field>
      {check.command.trim() && (
        <>
          {forEvents && (
            <Field label="Sample event" hint="Given to the check's input when you test it.">
              <Textarea
                className="mono"
                rows={2}
                value={sample}
                onChange={(event) => setSample(event.target.value)}
              />
            </Field>
          )}
          <div className="routine-test">
            <Field label="Run the prompt">
              <Select
                value={check.when}
                options={CONDITIONS}
                onChange={(when) => onChange({ ...check, when })}
              />
            </Field>
            <Button busy={test.busy} onClick={test.run}>
              Test check
            </Button>
          </div>
          <Refusal error={test.error} />
          <div role="status">
            {tried?.asked === asked && <Verdict found={tried.found} when={check.when} />}
          </div>
        </>
      )}
    </div>
  );
}

function bringIntoView(element: HTMLElement | null): void {
  element?.scrollIntoView({ block: "nearest" });
}

function Verdict({ found, when }: { found: TriedCheck; when: CheckFirst["when"] }) {
  const printed = [found.output, found.errors].filter(Boolean).join("\n");
  const passes = when === "changes" ? "would run now, and then whenever this changes" : "would run";
  return (
    <div className="stack" ref={bringIntoView}>
      {found.broken ? (
        <Callout tone="warning">This check is broken: {found.broken}.</Callout>
      ) : (
        <Callout tone={found.passes ? "success" : "neutral"}>
          It ended with exit code {found.exitCode}
          {printed ? "" : " and printed nothing"}. The prompt {found.passes ? passes : "would not run"}.
        </Callout>
      )}
      {printed && <Printed text={printed} />}
    </div>
  );
}

export function Printed({ text }: { text: string }) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: long output scrolls by keyboard
    <pre className="routine-printed" tabIndex={0}>
      {text}
    </pre>
  );
}
