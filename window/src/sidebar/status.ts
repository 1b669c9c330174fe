/** Where a chat stands, and the line that says so. An agent's line comes from the host. */

import type { Agent, Chat } from "../api";
import { moment } from "../kit";
import { elsewhere } from "../machines/place";

export const GROUPS = ["Needs you", "Working", "Done"] as const;
export type GroupName = (typeof GROUPS)[number];

const GROUP_OF: Record<Chat["state"], GroupName> = {
  question: "Needs you",
  failed: "Needs you",
  quota: "Needs you",
  held: "Needs you",
  queued: "Working",
  running: "Working",
  background: "Working",
  parked: "Working",
  unreachable: "Working",
  done: "Done",
  stopped: "Done",
};

export function groupOf(row: Agent | Chat): GroupName {
  if (row.lastState) return GROUP_OF[row.lastState] === "Done" ? "Done" : "Working";
  if (!("needsYou" in row)) return GROUP_OF[row.state];
  if (row.needsYou) return "Needs you";
  return GROUP_OF[row.state] === "Done" ? "Done" : "Working";
}

export function needsYou(row: Agent | Chat): boolean {
  return groupOf(row) === "Needs you";
}

export function newestFirst(one: { updated: string }, other: { updated: string }): number {
  return Date.parse(other.updated) - Date.parse(one.updated);
}

export function agentStatus(agent: Agent): string {
  if (agent.move || agent.runsOn) return agent.status;
  if (agent.archived) return "Archived";
  const quiet = GROUP_OF[agent.state] === "Done" && agent.mood === "idle" && !agent.unread && !agent.needsYou;
  if (quiet && elsewhere(agent.machine)) return [agent.machine, agent.status].filter(Boolean).join(" · ");
  return until(agent.status, agent.until) || agent.description || "No messages for you yet";
}

export function chatStatus(chat: Chat): string {
  const cause = chat.error && firstLine(chat.error.message);
  const lines: Record<Chat["state"], string> = {
    question: firstLine(chat.questions[0]?.text ?? "") || "Waiting for you",
    failed: cause || "Its last turn failed",
    quota: cause || "Its plan is used up",
    held: cause || "Held",
    queued: "Waiting to start",
    running: chat.until ? "Waiting to try again" : chat.doing || "Working",
    background: "Working in the background",
    parked: "Waiting for a model",
    unreachable: `${chat.machine} is offline`,
    done: firstLine(chat.reply ?? "") || "Done",
    stopped: "Stopped",
  };
  return until(lines[chat.state], chat.until);
}

/** Of something whose machine is offline. */
export function lastKnown({ lastState }: Agent | Chat): string {
  const was = { "Needs you": "waiting for you", Working: "at work", Done: "at rest" };
  return lastState ? `When last heard from, it was ${was[GROUP_OF[lastState]]}.` : "";
}

function until(line: string, time: string | null): string {
  return time ? `${line}, until ${moment(time)}` : line;
}

/** The first line of prose in some Markdown, without its marks. */
function firstLine(markdown: string): string {
  const lines = markdown.replace(/^(```|~~~)[\s\S]*?(^\1|$(?![\s\S]))/gm, "").split("\n");
  return (lines.find((line) => /[\p{L}\p{N}]/u.test(line)) ?? "")
    .replace(/^\s*(#{1,6}|>|[-*+]|\d+\.)\s+/, "")
    .replace(/!?\[([^\]]*)\]\([^)]*\)/g, "$1")
    .replace(/`([^`]+)`|(?<!\w)(\*{1,3}|~~)(\S.*?)\2/g, (_, code, __, stressed) => code ?? stressed)
    .trim();
}
