/** A project's workflows, on its settings page. */

import { CalendarClock, CalendarOff, MessageSquare, Play, Workflow } from "lucide-react";
import { useState } from "react";
import { call, type Project, useAction, useCall } from "../api";
import type { WorkflowRow } from "../api/operations.gen";
import { count } from "../chats/words";
import {
  Badge,
  Button,
  Card,
  Dialog,
  Empty,
  Field,
  Group,
  Loaded,
  MoreMenu,
  moment,
  openDialog,
  Row,
  Textarea,
  Words,
} from "../kit";
import { ScheduleFields } from "../routines/ScheduleFields";
import { draftOf, plainly, scheduleOf } from "../routines/schedule";
import { navigate, paths } from "../shell/routes";
import { RUN_STATES } from "./RunProgress";

interface Props {
  project: string;
  row: WorkflowRow;
}

export function Workflows({ project: { project } }: { project: Project }) {
  const answer = useCall("workflows", { project }, { refreshOn: ["workflow"] });
  return (
    <Group
      title="Workflows"
      description="Saved steps that subagents carry out, by hand, for an agent or on a schedule."
    >
      <Card>
        <Loaded answer={answer} rows={2}>
          {({ workflows }) =>
            workflows.length ? (
              workflows.map((row) => <Line key={row.workflow} project={project} row={row} />)
            ) : (
              <Empty icon={Workflow} title="No workflows yet">
                <Words text="Each is a file of steps in `.lookout/workflows`, such as `review.json`." />
              </Empty>
            )
          }
        </Loaded>
      </Card>
    </Group>
  );
}

function Line({ project, row }: Props) {
  const [[latest], [next]] = [row.runs, row.fires];
  const [words, tone] = latest ? RUN_STATES[latest.state] : [];
  const about = [
    row.description || count(row.steps.length, "step"),
    row.words && next && `${plainly(row.words)}, next ${moment(next)}`,
    latest?.reason,
  ];
  const start = (scheduling: boolean) => () =>
    openDialog((close) => (
      <StartDialog project={project} row={row} scheduling={scheduling} onClose={close} />
    ));
  const items = [
    { label: "Schedule…", icon: CalendarClock, disabled: !!row.error, onSelect: start(true) },
    row.schedule && {
      label: "Take off its schedule",
      icon: CalendarOff,
      onSelect: () => call("schedule_workflow", { project, workflow: row.workflow, schedule: null }),
    },
    latest && {
      label: "Open its latest run",
      icon: MessageSquare,
      onSelect: () => navigate(paths.chat(latest.chat)),
    },
  ];
  return (
    <Row
      title={
        <>
          {row.workflow}
          {row.error ? (
            <Badge tone="danger">Can't be read</Badge>
          ) : (
            words && <Badge tone={tone}>{words}</Badge>
          )}
        </>
      }
      description={<Words text={row.error ?? about.filter(Boolean).join(" · ")} />}
    >
      <Button icon={Play} aria-label={`Run ${row.workflow}`} disabled={!!row.error} onClick={start(false)}>
        Run
      </Button>
      <MoreMenu of={row.workflow} items={items} />
    </Row>
  );
}

function StartDialog({
  project,
  row,
  scheduling,
  onClose,
}: Props & { scheduling: boolean; onClose(): void }) {
  const [input, setInput] = useState(scheduling ? row.input : "");
  const [draft, setDraft] = useState(() => draftOf(row.schedule));
  const start = useAction(async () => {
    const [one, schedule] = [{ project, workflow: row.workflow, input }, scheduleOf(draft)];
    if (!scheduling) navigate(paths.chat((await call("run_workflow", one)).chat));
    else if (schedule) await call("schedule_workflow", { ...one, schedule });
    onClose();
  });
  return (
    <Dialog
      title={`${scheduling ? "Schedule" : "Run"} ${row.workflow}`}
      description={
        scheduling
          ? "A time that passes while Lookout is off is not made up."
          : `Its steps: ${row.steps.join(", ")}.`
      }
      action={scheduling ? "Save" : "Run"}
      submit={start}
      onClose={onClose}
    >
      {scheduling && <ScheduleFields draft={draft} onChange={setDraft} runsIn="chat" />}
      <Field label="Input" hint="Text for its steps to work on. Optional.">
        <Textarea
          autoFocus={!scheduling}
          rows={2}
          value={input}
          onChange={(event) => setInput(event.target.value)}
        />
      </Field>
    </Dialog>
  );
}
