/** Which steps of a chat are rows of teamwork. */

import type { OwnRow } from "../chats/extensions/ownRow";
import type { Step } from "../chats/log/turns";
import { SentRow, sentBy, ToUserRow } from "./MailRows";
import { HandoffRow, NewsRow, TeamRow, UnansweredRow } from "./NewsRows";
import { idOf } from "./parties";

function hasTopic(step: Step, ...topics: string[]): boolean {
  return step.kind === "notice" && topics.includes(step.entry.topic);
}

function recipientOf(step: Step): string | false {
  const sent = sentBy(step);
  return sent ? idOf(sent.to) : false;
}

function isTeamChange(step: Step): boolean {
  return step.kind === "notice" && step.entry.topic === "section" && step.entry.data.name === "your team";
}

export const teamRows: OwnRow[] = [
  { Row: SentRow, claim: recipientOf },
  { Row: ToUserRow, claim: (step) => hasTopic(step, "to_user"), speaks: true },
  { Row: NewsRow, claim: (step) => hasTopic(step, "news", "task") && "news" },
  { Row: NewsRow, claim: (step) => hasTopic(step, "postponed") },
  { Row: UnansweredRow, claim: (step) => hasTopic(step, "unanswered", "asked_waits") },
  { Row: HandoffRow, claim: (step) => hasTopic(step, "handoff") },
  { Row: TeamRow, claim: (step) => isTeamChange(step) && "team" },
];
