import { useState } from "react";
import { call, useAction } from "../api";
import type { CheckFirst, RoutineRow } from "../api/operations.gen";
import { Dialog, Field, Input, type Option, Select, Textarea } from "../kit";
import { CheckFields } from "./CheckFields";
import type { Owner } from "./owner";
import { ScheduleFields } from "./ScheduleFields";
import { draftOf, scheduleOf } from "./schedule";
import { showWebhook, WebhookUrl } from "./Webhook";

const PLACES: Option<RoutineRow["runsIn"]>[] = [
  { value: "chat", label: "Agent's chat" },
  { value: "own", label: "Its own chat" },
];
const MISSED: Option<RoutineRow["missed"]>[] = [
  { value: "run", label: "Run once, late" },
  { value: "skip", label: "Skip it" },
];

interface Props {
  owner: Owner;
  /** Left out, it makes one. */
  routine?: RoutineRow;
  onClose(): void;
}

export function RoutineDialog({ owner, routine, onClose }: Props) {
  const [name, setName] = useState(routine?.name ?? "");
  const [prompt, setPrompt] = useState(routine?.prompt ?? "");
  const [draft, setDraft] = useState(() => draftOf(routine?.schedule, routine?.zone));
  const [runsIn, setRunsIn] = useState(routine?.runsIn ?? "chat");
  const [missed, setMissed] = useState(routine?.missed ?? "run");
  const [check, setCheck] = useState<CheckFirst>(routine?.check ?? { command: "", when: "changes" });
  const [schedule, isAgents, isWebhook] = [scheduleOf(draft), "agent" in owner, draft.kind === "webhook"];

  const save = useAction(async () => {
    if (!schedule) return;
    const fields = { name, prompt, schedule, runsIn, missed, check: check.command.trim() ? check : null };
    // A prompt that wasn't touched here isn't sent, so that an edit the agent made meanwhile stands.
    const changes = { ...fields, prompt: prompt === routine?.prompt ? null : prompt };
    const saved = routine
      ? await call("configure_routine", { routine: routine.routine, ...changes })
      : await call("create_routine", { ...owner, ...fields });
    onClose();
    if (saved.webhook && (saved.webhook.secret || !routine?.webhook)) showWebhook(saved);
  });

  return (
    <Dialog title={routine ? "Edit routine" : "New routine"} action="Save" submit={save} onClose={onClose}>
      <Field label="Name">
        <Input
          autoFocus={!routine}
          required
          maxLength={60}
          placeholder="Morning summary"
          value={name}
          onChange={(event) => setName(event.target.value)}
        />
      </Field>
      <Field label="Prompt">
        <Textarea
          required
          rows={3}
          placeholder="Sum up what changed since yesterday, and message me."
          value={prompt}
          onChange={(event) => setPrompt(event.target.value)}
        />
      </Field>
      <ScheduleFields draft={draft} onChange={setDraft} runsIn={runsIn} webhooks={isAgents} />
      {isWebhook && routine?.webhook?.url && <WebhookUrl url={routine.webhook.url} />}
      <div className="routine-fields">
        {isAgents && (
          <Field label="Runs in">
            <Select value={runsIn} options={PLACES} onChange={setRunsIn} />
          </Field>
        )}
        {!isWebhook && (
          <Field label="If Lookout was off">
            <Select value={missed} options={MISSED} onChange={setMissed} />
          </Field>
        )}
      </div>
      <CheckFields owner={owner} check={check} onChange={setCheck} forEvents={isWebhook} />
    </Dialog>
  );
}
