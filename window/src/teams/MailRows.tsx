/** Messages in a chat: those that it sent, those that came to it, and its word to the user. */

import { Bell, Hourglass } from "lucide-react";
import { useSidebar } from "../api";
import type { Mailed, MessageEntry, Sender, Sent } from "../api/operations.gen";
import { useChat, useOpen } from "../chats/context";
import type { OwnRowProps } from "../chats/extensions/ownRow";
import { type Step, textOf } from "../chats/log/turns";
import { count } from "../chats/words";
import { CopyButton, moment, Tooltip } from "../kit";
import { Markdown } from "../markdown/Markdown";
import { openBetween } from "./dialogs";
import { Face, nameOf } from "./parties";
import { useMail } from "./useMail";

const VERBS: Record<string, string> = { ask: "Asked", message: "Messaged", reply: "Replied to" };
const GLIMPSE = { lines: 4, characters: 280 };

type Gone = Omit<Sent, "delivered"> & { text: string };

/** A message to another agent or chat: a Steer call's once it has gone, or an answer that a turn's end sent. */
export function sentBy(step: Step): Gone | undefined {
  if (step.kind === "notice" && step.entry.topic === "replied") return step.entry.data as Gone;
  if (step.kind !== "call" || step.name !== "Steer") return undefined;
  const sent = step.result?.detail.sent as Sent | undefined;
  return sent?.message ? { ...sent, text: textOf(step.given.message) } : undefined;
}

export function SentRow({ steps }: OwnRowProps) {
  const { chat, team } = useChat();
  const mail = useMail(chat);
  const { agents, machines } = useSidebar();
  const all = steps.flatMap((step) => sentBy(step) ?? []);
  const newest = all.at(-1);
  if (!newest) return null;
  const leading = all.findLast((each) => each.kind === "ask") ?? newest;
  const mailed = mail.find((each) => each.message === leading.message);
  const held = team.held.some((each) => each.conversation === mailed?.conversation);
  const there = agents.find((each) => each.agent === leading.to.agent)?.machine ?? leading.machine;
  const offline = machines.find((each) => each.name === there && !each.online)?.name;
  const state = mailed && stateOf(mailed, mail, held, offline);
  const several = all.length > 1 && count(all.length, "message");
  const hover = (
    <>
      {several && <strong className="full-status-name">Newest of {several}</strong>}
      {firstLines(newest.text)}
    </>
  );
  return (
    <Tooltip label={hover} side="right">
      <button
        type="button"
        className="step-line team-line"
        aria-haspopup="dialog"
        onClick={() => openBetween(chat, newest.to, newest.message ?? undefined)}
      >
        <Face agent={newest.to.agent} />
        <span className="step-words">
          {VERBS[leading.kind]} <strong>{nameOf(newest.to)}</strong>
        </span>{" "}
        <span className="step-aside">{[several, state].filter(Boolean).join(" · ")}</span>
      </button>
    </Tooltip>
  );
}

function stateOf(mailed: Mailed, mail: Mailed[], held: boolean, offline?: string): string | undefined {
  if (mailed.state === "dropped") return "not delivered";
  if (mailed.state === "failed") return "not answered";
  if (mailed.state === "answered") {
    // A reply that came to this chat has a row of its own.
    const later = mail.slice(mail.indexOf(mailed));
    const cameHere = later.some((each) => each.fromChat === mailed.toChat && each.toChat === mailed.fromChat);
    return cameHere ? undefined : "answered";
  }
  if (held && mailed.toTurn === null) return "held";
  if (offline && mailed.toTurn === null) return `waits for ${offline}, which is offline`;
  if (mailed.state === "waiting") return "waiting for reply";
  return mailed.toTurn === null ? "not read yet" : undefined;
}

function firstLines(text: string): string {
  const start = text.trim().split(/\n+/, GLIMPSE.lines).join("\n");
  return start.length > GLIMPSE.characters ? `${start.slice(0, GLIMPSE.characters)}…` : start;
}

export function isModel({ kind }: Sender): boolean {
  return kind === "agent" || kind === "chat";
}

/** Over what another agent or chat wrote. Words that direct this chat are no message, and have no kind. */
export function FromLine({ entry: { sender, note, envelope } }: { entry: MessageEntry }) {
  const { chat } = useChat();
  const lead = note.kind === "reply" ? "Reply from" : note.kind ? "Message from" : "From";
  const line = (
    <>
      <Face agent={sender.agent} />
      <span className="truncate">
        {lead} <strong>{nameOf(sender)}</strong>
      </span>
    </>
  );
  if (!note.kind) return <div className="from-line">{line}</div>;
  return (
    <button
      type="button"
      className="from-line"
      aria-haspopup="dialog"
      onClick={() => openBetween(chat, sender, envelope)}
    >
      {line}
    </button>
  );
}

export function ToUserRow({ steps: [step], children }: OwnRowProps) {
  const { chat, agent } = useOpen();
  if (step?.kind !== "notice") return null;
  const text = textOf(step.entry.data.text);
  return (
    <article className="message" data-side="theirs" aria-label={agent?.name ?? chat.title}>
      <div className="message-line">
        <div className="bubble">
          <Markdown text={text} />
        </div>
        <div className="message-tray">
          {children}
          <CopyButton text={text} size="sm" />
        </div>
      </div>
      <div className="from-line" title={moment(step.at)}>
        <Bell size={12} aria-hidden />
        {step.entry.title}
      </div>
    </article>
  );
}

/** Ends a chat whose agent waits without having said so, in the words of its row. */
export function ClosingLine() {
  const { chat, agent } = useOpen();
  const waits = chat.team.waitingFor.length > 0 || chat.team.waitingOn > 0;
  if (!agent || !waits || agent.said || agent.needsYou || !agent.status.startsWith("Waiting")) return null;
  return (
    <p className="step-line closing-line" role="status">
      <Hourglass size={14} aria-hidden />
      {agent.status}
    </p>
  );
}
