/** A tool call: what it does in a line, which opens to its arguments and its result. */

import { useContext } from "react";
import type { ResultEntry } from "../../api/operations.gen";
import { meant } from "../../connectors/steps";
import { Diff, DiffCounts } from "../../markdown/Diff";
import { LiveContext, useChat } from "../context";
import { isGoing } from "../log/stream";
import { type CallItem, textOf, type Values } from "../log/turns";
import { Attachments } from "../transcript/Attachments";
import { useNow } from "../useNow";
import { count, duration, firstLine } from "../words";
import { Labelled } from "./Labelled";
import { StepLine } from "./StepLine";
import { subjectOf, toolKind } from "./tools";

const SLOW = 30_000;
const GLIMPSED_LINES = 6;
const SHORT_DIFF = 40;

export function CallStep(props: { call: CallItem }) {
  const call = meant(props.call);
  const { Outcome, Step } = toolKind(call.name);
  if (Step) return <Step call={call} />;
  if (!call.result) return <Pending call={call} />;
  return Outcome && !call.result.failed ? (
    <Outcome call={call} />
  ) : (
    <Finished call={call} result={call.result} />
  );
}

/** Everything that a call was given. */
export function Given({ name, given }: { name: string; given: Values }) {
  const Own = toolKind(name).Given;
  return Own ? <Own given={given} /> : <Labelled values={given} />;
}

function Pending({ call }: { call: CallItem }) {
  const chat = useChat();
  const output = useContext(LiveContext).output[call.id]?.trimEnd();
  const taken = useNow() - (call.started ?? Number.POSITIVE_INFINITY);
  const { icon, verbs } = toolKind(call.name);
  return (
    <StepLine
      id={call.key}
      icon={icon}
      words={call.started ? verbs[0] : `Waiting to ${verbs[2]}`}
      subject={firstLine(subjectOf(call.name, call.given))}
      aside={taken > SLOW && chat.state === "running" && duration(taken)}
      tone={call.started && isGoing(chat) ? "running" : undefined}
      glimpse={
        output && <pre className="output glimpse">{output.split("\n").slice(-GLIMPSED_LINES).join("\n")}</pre>
      }
    >
      <Given name={call.name} given={call.given} />
      {output && <Output text={output} />}
    </StepLine>
  );
}

function Finished({ call, result }: { call: CallItem; result: ResultEntry }) {
  const chat = useChat();
  const { icon, verbs, quiet } = toolKind(call.name);
  const diff = textOf(result.detail.diff);
  const ran = !result.failed || "exitCode" in result.detail || "timedOut" in result.detail;
  const stopped = result.interrupted || result.detail.code === "denied";
  return (
    <StepLine
      id={call.key}
      icon={icon}
      words={
        ran || (result.interrupted && call.started)
          ? verbs[1]
          : `${stopped ? "Didn't" : "Couldn't"} ${verbs[2]}`
      }
      subject={firstLine(subjectOf(call.name, call.given))}
      aside={aside(result)}
      tone={result.failed && !stopped ? "failed" : undefined}
      openAtFirst={!chat.agent && diff !== "" && diff.split("\n").length <= SHORT_DIFF}
      glimpse={result.images.length > 0 && <Attachments files={result.images} />}
    >
      {diff ? (
        <Diff diff={diff} path={textOf(result.detail.path)} />
      ) : (
        <>
          <Given name={call.name} given={call.given} />
          {(result.failed || !quiet) && <Output text={result.text.trimEnd() || "It printed nothing."} />}
          <Attachments files={result.images} />
        </>
      )}
    </StepLine>
  );
}

function aside({ detail, interrupted }: ResultEntry) {
  if (interrupted) return "interrupted";
  if (detail.code === "denied") return "denied";
  if (detail.timedOut) return "timed out";
  if (detail.exitCode) return `exit code ${detail.exitCode}`;
  if (detail.background) return "in the background";
  if (typeof detail.matches === "number") return count(detail.matches, "match", "matches");
  if (detail.diff) return <DiffCounts added={Number(detail.added)} removed={Number(detail.removed)} />;
  return null;
}

export function Output({ text }: { text: string }) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: long output scrolls by keyboard
    <pre className="output" tabIndex={0}>
      {text}
    </pre>
  );
}
