/** What a turn waits on: a question, or a call that needs approval. The oldest comes first. */

import { MessageCircleQuestion, ShieldQuestion } from "lucide-react";
import { useState } from "react";
import { call, useAction } from "../../api";
import type { Question } from "../../api/operations.gen";
import { Badge, Button, Input, Refusal } from "../../kit";
import { Markdown } from "../../markdown/Markdown";
import { AskedBySubagent } from "../../teams/Lead";
import { useChat } from "../context";
import type { Values } from "../log/turns";
import { Given } from "../steps/CallStep";
import { toolKind } from "../steps/tools";

export function QuestionCard() {
  const [question, ...rest] = useChat().questions.filter((each) => each.tool !== "Login"); // It has a card of its own.
  if (!question) return null;
  const Card = question.kind === "approval" ? Approval : Asked;
  return <Card key={question.question} question={question} more={rest.length} />;
}

interface Props {
  question: Question;
  more: number;
}

function useAnswer({ question }: Question) {
  const { chat } = useChat();
  return useAction((answer: string, approve?: boolean) =>
    call("answer", { chat, question, answer, approve }),
  );
}

function Asked({ question, more }: Props) {
  const answer = useAnswer(question);
  return (
    <section className="over-box asking" aria-label="Question">
      <div className="over-head">
        <MessageCircleQuestion />
        <div className="over-words over-scroll" role="alert">
          <Markdown text={question.text} />
        </div>
        {more > 0 && <Badge>{more} more</Badge>}
      </div>
      {question.options.length > 0 && (
        <div className="answers">
          {[...new Set(question.options)].map((option) => (
            <button key={option} type="button" onClick={() => answer.run(option)}>
              {option}
            </button>
          ))}
        </div>
      )}
      <Refusal error={answer.error} />
    </section>
  );
}

/** Characters that hide or reorder text are named, so that what is read is what would run. */
function spelledOut(given: Values): Values {
  const name = (unseen: string) =>
    `‹U+${unseen.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}›`;
  return JSON.parse(JSON.stringify(given), (_, value) =>
    typeof value === "string" ? value.replace(/(?![\n\t]|\r\n)[\p{Cc}\p{Cf}]/gu, name) : value,
  );
}

function Approval({ question, more }: Props) {
  const answer = useAnswer(question);
  const [reason, setReason] = useState("");
  const { tool, text } = question;
  const kind = tool ? toolKind(tool) : null;
  // A feature that asks in its own words has a reason to give.
  const title =
    kind && text.startsWith(`Allow ${tool}`)
      ? `Allow it to ${kind.verbs[2]}${kind.subject ? " this" : ""}?`
      : text;
  return (
    <section className="over-box asking" aria-label="Approval">
      <div className="over-head">
        <ShieldQuestion />
        <p className="over-title as-written" role="alert">
          {title}
        </p>
        {more > 0 && <Badge>{more} more</Badge>}
      </div>
      <AskedBySubagent chat={question.chat} />
      {question.arguments && (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls by keyboard
        <div className="over-scroll approval-body" tabIndex={0}>
          <Given name={tool ?? ""} given={spelledOut(question.arguments)} />
        </div>
      )}
      <Refusal error={answer.error} />
      <form
        className="over-actions"
        onSubmit={(event) => {
          event.preventDefault();
          answer.run(reason.trim(), false);
        }}
      >
        {/* The next approval takes this one's place, where the second half of a double click would land. */}
        <Button variant="primary" onClick={({ detail }) => detail < 2 && answer.run("", true)}>
          Allow
        </Button>
        <Button type="submit">Deny</Button>
        <Input
          aria-label="Why you deny it"
          placeholder="Or deny with a note"
          value={reason}
          onChange={(event) => setReason(event.target.value)}
        />
      </form>
    </section>
  );
}
