import { Brain, Clock, FoldVertical, Info, RotateCcw } from "lucide-react";
import type { NoticeEntry } from "../../api/operations.gen";
import { Markdown } from "../../markdown/Markdown";
import type { Step } from "../log/turns";
import { CallStep } from "./CallStep";
import { Labelled } from "./Labelled";
import { noticeKinds } from "./notices";
import { useOpened } from "./opened";
import { StepLine } from "./StepLine";

export function StepView({ step }: { step: Step }) {
  switch (step.kind) {
    case "call":
      return <CallStep call={step} />;
    case "notice":
      return <Notice id={step.key} notice={step.entry} />;
    case "thought":
      return (
        <StepLine id={step.key} icon={Brain} words="Thought">
          <div className="thought">
            <Markdown text={step.text} />
          </div>
        </StepLine>
      );
    case "summary":
      return (
        <StepLine id={step.key} icon={FoldVertical} words="Summarised the earlier conversation">
          <div className="thought">
            <Markdown text={step.entry.text} />
          </div>
        </StepLine>
      );
    case "pause": {
      const { code, message, words, model } = step.entry.problem;
      if (code === "restart")
        return <StepLine id={step.key} icon={RotateCcw} words="Stopped because Lookout did, then went on" />;
      return (
        <StepLine id={step.key} icon={Clock} words="Waited, then went on">
          <Labelled values={{ cause: message, "the provider said": words, model }} />
        </StepLine>
      );
    }
  }
}

function Notice({ id, notice }: { id: string; notice: NoticeEntry }) {
  const { icon = Info, Body, Row } = noticeKinds[notice.topic] ?? {};
  if (Row) return <Row notice={notice} />;
  return (
    <StepLine id={id} icon={icon} words={notice.title}>
      {Body ? <Body notice={notice} /> : notice.text && <p className="told as-written">{notice.text}</p>}
    </StepLine>
  );
}

/** The thought that is streaming: its last three lines, or all of it after a click. */
export function RunningThought({ text }: { text: string }) {
  const [whole, setWhole] = useOpened("thinking");
  return (
    <div className="step" data-tone="running">
      <div className="step-line">
        <Brain size={14} />
        <span className="step-words">Thinking</span>
      </div>
      <button
        type="button"
        className="running-thought"
        aria-expanded={whole}
        onClick={() => setWhole(!whole, true)}
      >
        <span className="as-written">{text.trim()}</span>
      </button>
    </div>
  );
}
