/** The end of the list while a turn goes on: what is streaming, and in an agent's chat its character at work. */

import { useContext } from "react";
import { Markdown } from "../../markdown/Markdown";
import { AgentFace, LiveContext, useAgent, useChat } from "../context";
import type { Step } from "../log/turns";
import { useOpened } from "../steps/opened";
import { RunningThought, StepView } from "../steps/StepView";
import { count } from "../words";

const NEWEST = 4;

export function Working({ steps }: { steps: Step[] }) {
  const [chat, agent, live] = [useChat(), useAgent(), useContext(LiveContext)];
  const [asked, setAsked] = useOpened(`working:${chat.turn}`);
  const busy = chat.state === "running" && !chat.until;
  const doing = busy ? (chat.doing ?? "Thinking") : chat.state === "question" ? "Waiting for you" : "Waiting";
  const showing = Boolean(agent) && (agent?.showWork || asked);
  const hide = asked && (
    <button type="button" className="worked" aria-expanded onClick={() => setAsked(false)}>
      Hide steps
    </button>
  );

  if (live.text.trim()) {
    return (
      <>
        {showing && <LatestSteps steps={steps} />}
        <div className="message" data-side="theirs" aria-busy>
          <div className="bubble">
            <Markdown text={live.text} />
          </div>
        </div>
      </>
    );
  }
  if (!agent) {
    if (live.thinking.trim()) return <RunningThought text={live.thinking} />;
    return busy && <Doing words={doing} />;
  }
  if (showing) {
    return (
      // biome-ignore lint/a11y/noStaticElementInteractions: Esc comes from the controls inside
      <div onKeyDown={(event) => event.key === "Escape" && setAsked(false)}>
        <LatestSteps steps={steps} thinking={live.thinking} doing={doing} />
        {hide}
      </div>
    );
  }
  return (
    <div className="working">
      <AgentFace size={32} />
      <Doing words={doing} />
      <button type="button" className="worked" aria-expanded={false} onClick={() => setAsked(true, true)}>
        View steps
      </button>
    </div>
  );
}

function Doing({ words }: { words: string }) {
  return (
    <div className="doing" role="status">
      {words}
    </div>
  );
}

/** With `doing`, the character stands beside the step that it is on. */
function LatestSteps({ steps, thinking = "", doing }: { steps: Step[]; thinking?: string; doing?: string }) {
  const [all, setAll] = useOpened(`earlier:${steps[0]?.key}`);
  const on = steps.find((step) => step.kind === "call" && !step.result);
  const earlier = Math.max(steps.length - NEWEST, 0);
  const shown = steps.filter((step, index) => all || index >= earlier || step === on);
  return (
    <div className="latest-steps">
      {earlier > 0 && (
        <button type="button" className="stretch-line" aria-expanded={all} onClick={() => setAll(!all)}>
          {all ? "Hide earlier steps" : count(steps.length - shown.length, "earlier step")}
        </button>
      )}
      {shown.map((step) => (
        <div key={step.key} className="beside">
          {doing && step === on && <AgentFace size={24} />}
          <StepView step={step} />
        </div>
      ))}
      {doing && !on && (
        <div className="beside">
          <AgentFace size={24} />
          {thinking.trim() ? <RunningThought text={thinking} /> : <Doing words={doing} />}
        </div>
      )}
    </div>
  );
}
