/** Teamwork in the sidebar: what an agent has at work, and whose a chat is. */

import { useSyncExternalStore } from "react";
import { Link, useLocation } from "wouter";
import { type Agent, type Chat, sidebar } from "../api";
import type { Work } from "../api/operations.gen";
import { label } from "../chats/words";
import { Spinner, Tooltip } from "../kit";
import { drawerOpen } from "../shell/looks";
import { paths } from "../shell/routes";
import { lookOf } from "./states";
import "./teams.css";

const MOST = 3;

export function heldBy({ team: { holder }, lane }: Pick<Chat, "team" | "lane">): string | undefined {
  if (!holder) return undefined;
  return `${holder.handed ? "Handed to" : "Started by"} ${holder.name}${lane ? ` · lane ${lane}` : ""}`;
}

/** If its agent has moved and its own machine has been off since: what to do about that. */
export function useNotMoved({ chat, state, machine }: Chat): string | undefined {
  const agent = useSyncExternalStore(sidebar.subscribe, () =>
    state === "unreachable"
      ? sidebar.get().agents.find((each) => each.notMoved?.includes(chat))?.name
      : undefined,
  );
  if (!agent) return undefined;
  const command = `lookout handoff ${chat.slice(0, 8)} --to ${shellWord(agent)} --on ${shellWord(machine)}`;
  return `It follows ${agent} when ${machine} is back. To hand it over again then: ${command}`;
}

function shellWord(word: string): string {
  return /^[\w.-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}

/** The host puts what needs the user first. */
export function WorkRows({ agent }: { agent: Agent }) {
  if (!agent.work.length) return null;
  return (
    <li className="work">
      <ul aria-label={`${agent.name}'s work`}>
        {agent.work.slice(0, MOST).map((work) => (
          <WorkRow key={work.chat} work={work} />
        ))}
      </ul>
    </li>
  );
}

function WorkRow({ work: { chat, title, state } }: { work: Work }) {
  const href = paths.chat(chat);
  const { icon: Icon, words } = lookOf(state);
  const asks = state === "question";
  return (
    <li data-needs-you={asks || undefined}>
      <Tooltip side="right" label={`${title}\n${label(words)}`}>
        <Link
          href={href}
          data-row
          draggable={false}
          aria-current={useLocation()[0] === href ? "page" : undefined}
          onClick={() => drawerOpen.set(false)}
        >
          {state === "running" ? <Spinner size={12} /> : <Icon size={12} aria-hidden />}
          <span className="truncate">{title}</span>
          {asks && <small>Needs you</small>}
        </Link>
      </Tooltip>
    </li>
  );
}
