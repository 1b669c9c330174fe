/** Where a workflow's run stands, step by step, as it goes. */

import {
  Circle,
  CircleCheck,
  CirclePause,
  CircleX,
  LoaderCircle,
  type LucideIcon,
  Workflow,
} from "lucide-react";
import { call, useCall } from "../api";
import type { StepProgress, TaskProgress, WorkflowRun } from "../api/operations.gen";
import { Labelled } from "../chats/steps/Labelled";
import { duration } from "../chats/words";
import { attempt, Badge, Button, Loaded, type Tone, Words } from "../kit";
import { Markdown } from "../markdown/Markdown";
import { navigate, paths } from "../shell/routes";
import "./workflows.css";

export const RUN_STATES: Record<WorkflowRun["state"], [words: string, tone: Tone]> = {
  running: ["Running", "accent"],
  done: ["Done", "success"],
  failed: ["Failed", "danger"],
  stopped: ["Stopped", "neutral"],
  missed: ["Missed", "warning"],
  skipped: ["Skipped", "warning"],
};
const MARKS: Record<TaskProgress["state"], LucideIcon> = {
  waiting: Circle,
  running: LoaderCircle,
  done: CircleCheck,
  failed: CircleX,
  stopped: CirclePause,
};

export function RunProgress({ run }: { run: string }) {
  return (
    <Loaded answer={useCall("workflow_run", { run }, { refreshOn: ["workflow"] })}>
      {(found) => <Card run={found} />}
    </Loaded>
  );
}

function Card({ run }: { run: WorkflowRun }) {
  const [words, tone] = RUN_STATES[run.state];
  const one = { run: run.run };
  const canResume = (run.state === "failed" || run.state === "stopped") && run.steps.length > 0;
  return (
    <section className="card workflow-run" aria-label={`Workflow ${run.workflow}`}>
      <div className="inline workflow-head">
        <Workflow className="muted" />
        <b className="truncate">{run.workflow}</b>
        <Badge tone={tone}>{words}</Badge>
        <span className="muted workflow-took">
          {run.ended && duration(Date.parse(run.ended) - Date.parse(run.started))}
        </span>
        {run.state === "running" && (
          <Button size="sm" onClick={() => attempt(call("stop_workflow", one))}>
            Stop
          </Button>
        )}
        {canResume && (
          <Button size="sm" onClick={() => attempt(call("resume_workflow", one))}>
            Resume
          </Button>
        )}
      </div>
      {run.input && <p className="muted truncate">{run.input}</p>}
      {run.reason && !run.steps.length && <Reason text={run.reason} />}
      <ol>
        {run.steps.map((step) => (
          <Step
            key={step.step}
            step={step}
            isLast={!run.steps.some((each) => each.needs.includes(step.step))}
          />
        ))}
      </ol>
    </section>
  );
}

function Step({ step, isLast }: { step: StepProgress; isLast: boolean }) {
  const { tasks, state } = step;
  const [only] = tasks;
  if (only && only.item === null) return <Task name={step.step} task={only} shown={isLast} />;
  const done = tasks.filter((task) => task.state === "done").length;
  const waits = state === "waiting" && step.needs.length > 0 && `after ${step.needs.join(", ")}`;
  return (
    <li>
      <div className="workflow-line">
        <Mark state={state} />
        <span className="truncate">{step.step}</span>
        <small className="truncate">
          {tasks.length ? `${done} of ${tasks.length}` : waits || (state === "done" && "no items")}
        </small>
      </div>
      {step.reason && <Reason text={step.reason} />}
      <ol>
        {tasks.map((task, index) => (
          // biome-ignore lint/suspicious/noArrayIndexKey: a step's items never change places
          <Task key={index} name={task.item ?? ""} task={task} />
        ))}
      </ol>
    </li>
  );
}

function Task({ name, task, shown }: { name: string; task: TaskProgress; shown?: boolean }) {
  const { branch, chat, result, reason, state } = task;
  const line = (
    <>
      <Mark state={state} />
      <span className="truncate">{name}</span>
      {state === "running" && reason && <small>{reason}</small>}
      {branch && <small className="truncate">on {branch}</small>}
    </>
  );
  if (!chat && !reason) return <li className="workflow-line">{line}</li>;
  return (
    <li>
      <details open={state === "failed" || (shown && state === "done")}>
        <summary className="workflow-line">{line}</summary>
        <div className="workflow-result">
          {state === "failed" && reason && <Reason text={reason} />}
          {typeof result === "string" ? (
            <Markdown text={result} />
          ) : result ? (
            <Labelled values={{ ...result }} />
          ) : null}
          {chat && (
            <Button size="sm" variant="ghost" onClick={() => navigate(paths.chat(chat))}>
              Open its subagent
            </Button>
          )}
        </div>
      </details>
    </li>
  );
}

function Mark({ state }: { state: TaskProgress["state"] }) {
  const Icon = MARKS[state];
  return (
    <Icon
      size={14}
      role="img"
      aria-label={state}
      data-state={state}
      className={state === "running" ? "spinner" : undefined}
    />
  );
}

function Reason({ text }: { text: string }) {
  return (
    <p className="workflow-reason">
      <Words text={text} />
    </p>
  );
}
