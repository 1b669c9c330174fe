/** The steps of Task, Delegate, Sessions and Steer. Their words depend on what the call asked for. */

import { Bot, ListTree, type LucideIcon, MessageSquarePlus, Send } from "lucide-react";
import { type ReactNode, Suspense, use } from "react";
import { useSidebar } from "../api";
import type { Sent } from "../api/operations.gen";
import { SubagentContext, useChat } from "../chats/context";
import { isGoing } from "../chats/log/stream";
import { type CallItem, textOf } from "../chats/log/turns";
import { Labelled } from "../chats/steps/Labelled";
import { StepLine } from "../chats/steps/StepLine";
import type { ToolKind } from "../chats/steps/toolKind";
import { firstLine } from "../chats/words";
import { Loading } from "../kit";
import { OpenChat } from "./NewsRows";
import { lookOf } from "./states";

type Verbs = ToolKind["verbs"];

const TASK = {
  start: ["Subagent:", "Subagent:", "start the subagent"],
  more: ["Continuing the subagent", "Continued the subagent", "continue the subagent"],
  list: ["Listing its subagents", "Listed its subagents", "list its subagents"],
  read: ["Reading the subagent", "Read the subagent", "read the subagent"],
  cancel: ["Cancelling the subagent", "Cancelled the subagent", "cancel the subagent"],
} satisfies Record<string, Verbs>;
const DELEGATE: Verbs = ["Delegating", "Delegated", "delegate"];
const SESSIONS = {
  list: ["Checking on its chats", "Checked on its chats", "check on its chats"],
  read: ["Reading", "Read", "read"],
  changes: ["Reading the changes of", "Read the changes of", "read the changes of"],
  models: ["Listing models", "Listed models", "list models"],
  projects: ["Listing projects", "Listed projects", "list projects"],
  machines: ["Listing machines", "Listed machines", "list machines"],
  agents: ["Listing agents", "Listed agents", "list agents"],
} satisfies Record<string, Verbs>;
const STEER = {
  send: ["Messaging", "Messaged", "message"],
  direction: ["Following up with", "Followed up with", "follow up with"],
  retry: ["Retrying", "Retried", "retry"],
  stop: ["Stopping", "Stopped", "stop"],
  archive: ["Archiving", "Archived", "archive"],
  merge: ["Merging", "Merged", "merge"],
  answer: ["Answering", "Answered", "answer"],
  configure: ["Changing the settings of", "Changed the settings of", "change the settings of"],
  cap: ["Setting the cap of", "Set the cap of", "set the cap of"],
} satisfies Record<string, Verbs>;

/** The action is as the model wrote it, so may be none of these. */
function verbsOf(table: Record<string, Verbs>, action: unknown, usual: Verbs): Verbs {
  return (Object.hasOwn(table, textOf(action)) && table[textOf(action)]) || usual;
}

interface LineProps {
  call: CallItem;
  icon: LucideIcon;
  verbs: Verbs;
  name?: string;
  aside?: string;
  children?: ReactNode;
}

function Line({ call: { key, result, started }, icon, verbs, name, aside, children }: LineProps) {
  const going = isGoing(useChat());
  // A subagent that failed did run: its result names it.
  const refused = result?.failed && !result.detail.task && !result.interrupted;
  const denied = result?.detail.code === "denied";
  const verb = refused ? `${denied ? "Didn't" : "Couldn't"} ${verbs[2]}` : verbs[result ? 1 : 0];
  return (
    <StepLine
      id={key}
      icon={icon}
      words={`${verb} ${name ?? ""}`.trim()}
      aside={aside ?? (result?.interrupted && "interrupted")}
      tone={result?.failed && !denied ? "failed" : !result && started && going ? "running" : undefined}
    >
      {(refused || children) && (
        <>
          {refused && <p className="told">{result.text}</p>}
          {children}
        </>
      )}
    </StepLine>
  );
}

/** A model names a chat, an agent or a project by its id, which people never see. */
function useName(id: string, otherwise: string): string {
  const { chats, agents, projects } = useSidebar();
  if (!/^[0-9a-f-]{8,}$/.test(id)) return id || otherwise;
  return (
    chats.find((each) => each.chat.startsWith(id))?.title ??
    agents.find((each) => each.agent === id || each.chat === id)?.name ??
    projects.find((each) => each.project === id)?.name ??
    otherwise
  );
}

function TaskStep({ call }: { call: CallItem }) {
  const chat = useChat();
  const Subagent = use(SubagentContext);
  const { given, result } = call;
  const named = textOf(result?.detail.task) || textOf(given.task);
  // A call that still waits has no result to name its subagent.
  const task = chat.team.work.find((each) => (named ? each.chat.startsWith(named) : each.call === call.id));
  const id = task?.chat ?? textOf(result?.detail.task);
  const title = task?.title ?? textOf(result?.detail.title ?? given.title ?? given.prompt);
  const state = textOf(result?.detail.state) || task?.state;
  return (
    <Line
      call={call}
      icon={Bot}
      verbs={verbsOf(TASK, given.action, given.task ? TASK.more : TASK.start)}
      name={given.action === "list" ? "" : firstLine(title)}
      aside={state ? lookOf(state).words : result?.detail.background ? "in the background" : undefined}
    >
      {id ? (
        <Suspense fallback={<Loading rows={2} />}>
          <Subagent parent={chat.chat} task={id} />
        </Suspense>
      ) : (
        given.action !== "list" && <Labelled values={given} except={["task"]} />
      )}
    </Line>
  );
}

function DelegateStep({ call }: { call: CallItem }) {
  const { given, result } = call;
  const chat = textOf(result?.detail.chat);
  const state = useSidebar().chats.find((each) => each.chat === chat)?.state;
  const name = firstLine(textOf(result?.detail.title ?? given.title ?? given.prompt));
  return (
    <Line
      call={call}
      icon={MessageSquarePlus}
      verbs={DELEGATE}
      name={name}
      aside={state && lookOf(state).words}
    >
      <Labelled values={given} except={["title"]} />
      {chat && <OpenChat chat={chat} />}
    </Line>
  );
}

function SessionsStep({ call }: { call: CallItem }) {
  const { given, result } = call;
  const verbs = verbsOf(SESSIONS, given.action, given.chat ? SESSIONS.read : SESSIONS.list);
  const name = useName(textOf(given.chat), "a chat");
  const chat = textOf(result?.detail.chat);
  const aboutOne = verbs === SESSIONS.read || verbs === SESSIONS.changes;
  return (
    <Line call={call} icon={ListTree} verbs={verbs} name={aboutOne ? name : ""}>
      {chat && <OpenChat chat={chat} />}
    </Line>
  );
}

function SteerStep({ call }: { call: CallItem }) {
  const { given, result } = call;
  const sent = result?.detail.sent as Sent | undefined;
  const guessed = useName(textOf(given.to), "a chat");
  const name =
    guessed.toLowerCase() === "user" ? "you" : (sent?.to.name ?? textOf(result?.detail.title ?? guessed));
  const chat = sent?.to.chat ?? textOf(result?.detail.chat);
  const verbs = sent?.kind === "direction" ? STEER.direction : verbsOf(STEER, given.action, STEER.send);
  const values = given.action === "cap" ? { "chats at once": given.most ?? "No cap" } : given;
  const waitsFor = textOf(result?.detail.waitsFor);
  return (
    <Line
      {...{ call, name }}
      icon={Send}
      verbs={waitsFor ? [verbs[0], `Asked to ${verbs[2]}`, verbs[2]] : verbs}
      aside={waitsFor ? `${waitsFor} was offline` : undefined}
    >
      <Labelled values={values} except={["to", "action"]} />
      {chat && <OpenChat chat={chat} />}
    </Line>
  );
}

export const teamTools: Record<string, ToolKind> = {
  Task: { icon: Bot, verbs: ["Using a subagent", "Used a subagent", "use a subagent"], Step: TaskStep },
  Delegate: {
    icon: MessageSquarePlus,
    verbs: ["Starting a chat", "Started a chat", "start a chat"],
    Step: DelegateStep,
  },
  Sessions: { icon: ListTree, verbs: SESSIONS.list, Step: SessionsStep },
  Steer: { icon: Send, verbs: ["Steering", "Steered", "message or steer another chat"], Step: SteerStep },
};
