/** What an agent heard of its chats and its team. Each row opens in place. */

import { ArrowUpRight, CircleAlert, Clock, Forward, Layers, Users } from "lucide-react";
import type { KeyboardEvent, ReactNode } from "react";
import { useSidebar } from "../api";
import type { NoticeEntry } from "../api/operations.gen";
import type { OwnRowProps } from "../chats/extensions/ownRow";
import { type Step, textOf, type Values } from "../chats/log/turns";
import { useOpened } from "../chats/steps/opened";
import { StepLine } from "../chats/steps/StepLine";
import { Button } from "../kit";
import { Markdown } from "../markdown/Markdown";
import { navigate, paths } from "../shell/routes";
import { Face } from "./parties";
import { lookOf } from "./states";

type Notice = Extract<Step, { kind: "notice" }>;

export function OpenChat({ chat, children = "Open chat" }: { chat: string; children?: ReactNode }) {
  return (
    <Button size="sm" icon={ArrowUpRight} className="open-chat" onClick={() => navigate(paths.chat(chat))}>
      {children}
    </Button>
  );
}

/** Esc closes the innermost open line, and leaves the keyboard on it. */
export function Closable({ id, children }: { id: string; children: ReactNode }) {
  const [open, setOpen] = useOpened(id);
  const onKeyDown = (event: KeyboardEvent<HTMLElement>) => {
    if (event.key !== "Escape" || !open) return;
    event.preventDefault();
    event.stopPropagation();
    event.currentTarget.querySelector("button")?.focus();
    setOpen(false);
  };
  // biome-ignore lint/a11y/noStaticElementInteractions: Esc comes from the controls inside
  return <div onKeyDown={onKeyDown}>{children}</div>;
}

export function NewsRow({ steps }: OwnRowProps) {
  const notices = steps.filter((step) => step.kind === "notice");
  const lines = notices.map((notice) => <News key={notice.key} notice={notice} />);
  if (notices.length < 2) return lines;
  const id = `news:${notices[0]?.key}`;
  const looks = notices.map(({ entry }) => lookOf(textOf(entry.data.state)));
  const kinds = [...new Set(looks.map((look) => look.words))];
  const words = kinds
    .toSorted((one, other) => Number(other === "finished") - Number(one === "finished"))
    .map((kind) => `${looks.filter((look) => look.words === kind).length} ${kind}`);
  const failed = looks.some((look) => look.failed);
  return (
    <Closable id={id}>
      <StepLine
        id={id}
        icon={failed ? CircleAlert : Layers}
        words={words.join(", ")}
        tone={failed ? "failed" : undefined}
      >
        <div>{lines}</div>
      </StepLine>
    </Closable>
  );
}

function News({ notice: { key, entry } }: { notice: Notice }) {
  const { icon, failed } = lookOf(textOf(entry.data.state));
  const [chat, reply, why] = [textOf(entry.data.chat), textOf(entry.data.reply), textOf(entry.data.why)];
  return (
    <Closable id={key}>
      <StepLine id={key} icon={icon} words={entry.title} tone={failed ? "failed" : undefined}>
        {chat && (
          <div className="team-card">
            {why && <p className="as-written">{why}</p>}
            {reply ? <Markdown text={reply} /> : !why && <p className="muted">It left no reply.</p>}
            <OpenChat chat={chat} />
          </div>
        )}
      </StepLine>
    </Closable>
  );
}

/** An agent that was asked couldn't answer, or waits for its plan. */
export function UnansweredRow({ steps: [step] }: OwnRowProps) {
  const { agents } = useSidebar();
  if (step?.kind !== "notice") return null;
  const { topic, title, text, data } = step.entry;
  const failed = topic === "unanswered";
  const other = data.with as Values | undefined;
  const here = agents.find((each) => each.agent === other?.agent)?.chat;
  return (
    <Closable id={step.key}>
      <StepLine
        id={step.key}
        icon={failed ? CircleAlert : Clock}
        words={title}
        tone={failed ? "failed" : undefined}
      >
        <div className="team-card">
          <p>{failed ? text : "It answers by itself once its plan resets."}</p>
          {here && <OpenChat chat={here} />}
        </div>
      </StepLine>
    </Closable>
  );
}

const TEAMMATE = /^- (.+?) \(id ([\w-]+)\): (.*)$/gm;

function teammatesIn({ text }: NoticeEntry) {
  return [...text.matchAll(TEAMMATE)].map(([, name, agent = "", description]) => ({
    name,
    agent,
    description,
  }));
}

export function TeamRow({ steps }: OwnRowProps) {
  const step = steps.at(-1);
  if (step?.kind !== "notice") return null;
  const team = teammatesIn(step.entry);
  return (
    <Closable id={step.key}>
      <StepLine id={step.key} icon={Users} words={step.entry.title}>
        <ul className="team-card" aria-label="Teammates">
          {team.map(({ name, agent, description }) => (
            <li key={agent} className="teammate">
              <Face agent={agent} size={20} />
              <p>
                <strong>{name}</strong> <span className="muted">{description}</span>
              </p>
            </li>
          ))}
          {!team.length && <li className="muted">It has no teammates now.</li>}
        </ul>
      </StepLine>
    </Closable>
  );
}

export function HandoffRow({ steps: [step] }: OwnRowProps) {
  if (step?.kind !== "notice") return null;
  const chat = textOf(step.entry.data.chat);
  return (
    <Closable id={step.key}>
      <StepLine id={step.key} icon={Forward} words={step.entry.title}>
        {chat && <OpenChat chat={chat} />}
      </StepLine>
    </Closable>
  );
}
