/** The arguments and outcomes of Lookout's own tools. Arguments are as the model wrote them, so may be of any shape. */

import { Circle, CircleCheck, CircleDot, UserPen } from "lucide-react";
import type { Sender } from "../../api/operations.gen";
import { DiffLines } from "../../markdown/Diff";
import { Highlighted } from "../../markdown/Highlighted";
import { Markdown } from "../../markdown/Markdown";
import { replacement } from "../../markdown/unified";
import { type CallItem, textOf, type Values } from "../log/turns";
import { Labelled } from "./Labelled";
import { StepLine } from "./StepLine";

function listOf(value: unknown): Values[] {
  return Array.isArray(value) ? value.filter((each) => each && typeof each === "object") : [];
}

export function Command({ given }: { given: Values }) {
  return (
    <>
      {textOf(given.command) && (
        <pre className="command">
          <Highlighted code={textOf(given.command)} language="bash" />
        </pre>
      )}
      <Labelled values={given} except={["command"]} />
    </>
  );
}

export function NewContent({ given }: { given: Values }) {
  return (
    <>
      <Labelled values={given} except={given.content ? ["content"] : []} />
      <DiffLines lines={replacement("", textOf(given.content))} path={textOf(given.path)} />
    </>
  );
}

export function Edits({ given }: { given: Values }) {
  const lines = listOf(given.edits).flatMap((edit, index) => [
    ...(index ? [{ kind: "gap" as const, text: "" }] : []),
    ...replacement(textOf(edit.old), textOf(edit.new)),
  ]);
  return (
    <>
      <Labelled values={given} except={lines.length ? ["edits"] : []} />
      <DiffLines lines={lines} path={textOf(given.path)} />
    </>
  );
}

export function TodoItems({ given }: { given: Values }) {
  return (
    <ul className="todos">
      {listOf(given.items).map((item, index) => {
        const status = item.status === "done" || item.status === "doing" ? item.status : "to do";
        const Icon = { done: CircleCheck, doing: CircleDot, "to do": Circle }[status];
        return (
          // biome-ignore lint/suspicious/noArrayIndexKey: two items may read the same
          <li key={index} data-status={status}>
            <Icon size={14} role="img" aria-label={status} />
            {textOf(item.text)}
          </li>
        );
      })}
    </ul>
  );
}

/** A question and its answer read as two messages. */
export function Answered({ call }: { call: CallItem }) {
  const by = call.result?.detail.by as Sender | undefined;
  return (
    <div className="answered">
      <div className="message" data-side="theirs">
        <div className="bubble">
          <Markdown text={textOf(call.given.question)} />
        </div>
      </div>
      <div className="message" data-side="yours">
        {by && by.kind !== "user" && <div className="message-from">Answered by {by.name}</div>}
        <div className="bubble as-written">{textOf(call.result?.detail.answer)}</div>
      </div>
    </div>
  );
}

export function ProfileSaved({ call }: { call: CallItem }) {
  const saved = call.result?.detail.profile as Values | undefined;
  const whose = call.given.agent ? `${textOf(saved?.name)}'s` : "its";
  const fields = ["name", "description", "instructions"].filter((field) => call.given[field] != null);
  const words = `Changed ${whose} ${new Intl.ListFormat("en-GB").format(fields) || "profile"}`;
  return (
    <StepLine id={call.key} icon={UserPen} words={words}>
      <Labelled values={call.given} except={["agent"]} />
    </StepLine>
  );
}
