/** The rows of agents and chats. */

import {
  Circle,
  CircleAlert,
  CircleCheck,
  CirclePause,
  CircleStop,
  CloudOff,
  Ellipsis,
  type LucideIcon,
  MessageCircleQuestion,
} from "lucide-react";
import { type ComponentProps, memo, type ReactNode } from "react";
import { Link, useLocation } from "wouter";
import { Avatar } from "../agents/Avatar";
import type { Agent, Chat } from "../api";
import { age, Button, ContextMenu, Menu, type MenuItem, Spinner, Tooltip, useMinute } from "../kit";
import { elsewhere } from "../machines/place";
import { drawerOpen } from "../shell/looks";
import { paths } from "../shell/routes";
import { Face } from "../teams/parties";
import { heldBy, useNotMoved } from "../teams/sidebar";
import { Fitted } from "./Fitted";
import { agentMenu, chatMenu } from "./menus";
import { agentStatus, chatStatus, lastKnown, needsYou } from "./status";
import "./rows.css";

export function useCurrent(...addresses: string[]): "page" | undefined {
  return addresses.includes(useLocation()[0]) ? "page" : undefined;
}

interface RowProps extends ComponentProps<"li"> {
  row: Agent | Chat;
  href: string;
  name: string;
  /** Quiet words after the name. */
  place?: string;
  status: string;
  /** A further line, shown on hover. */
  note?: string;
  leading: ReactNode;
  items(): MenuItem[];
}

function ListRow({ row, href, name, place, status, note, leading, items, className, ...rest }: RowProps) {
  useMinute();
  const current = useCurrent(href, paths.chat(row.chat));
  return (
    <ContextMenu items={items}>
      <li
        className={`list-row ${className}`}
        data-unread={row.unread || undefined}
        data-needs-you={needsYou(row) || undefined}
        data-offline={row.state === "unreachable" || undefined}
        {...rest}
      >
        <Tooltip side="right" label={<FullStatus name={name} status={status} note={note} />}>
          <Link
            href={href}
            data-row
            draggable={false}
            aria-current={current}
            onClick={() => drawerOpen.set(false)}
          >
            {leading}
            <span className="list-row-name truncate">
              {name}
              {place && <span className="list-row-place"> {place}</span>}
            </span>
            <Fitted className="list-row-status" text={status} />
            <span className="list-row-end">
              {row.unread && <span className="unread" role="img" aria-label="Unread" />}
              <time dateTime={row.updated}>{age(row.updated)}</time>
            </span>
          </Link>
        </Tooltip>
        <Menu items={items} align="start">
          <Button
            icon={Ellipsis}
            variant="ghost"
            size="sm"
            className="button-icon list-row-more"
            aria-label={`Menu of ${name}`}
            tabIndex={-1}
          />
        </Menu>
      </li>
    </ContextMenu>
  );
}

function FullStatus({ name, status, note }: { name: string; status: string; note?: string }) {
  return (
    <>
      <strong className="full-status-name">{name}</strong>
      {status}
      {note && <span className="held-by">{note}</span>}
    </>
  );
}

export function AgentRow({ agent, ...rest }: { agent: Agent } & ComponentProps<"li">) {
  return (
    <ListRow
      className="agent-row"
      row={agent}
      href={paths.agent(agent.agent)}
      name={agent.name}
      status={agentStatus(agent)}
      note={lastKnown(agent) || (elsewhere(agent.machine) ? `Runs on ${agent.machine}` : undefined)}
      leading={<Avatar agent={agent} size={30} />}
      items={() => agentMenu(agent)}
      {...rest}
    />
  );
}

const ICONS: Partial<Record<Chat["state"], LucideIcon>> = {
  question: MessageCircleQuestion,
  failed: CircleAlert,
  quota: CircleAlert,
  held: CirclePause,
  parked: CirclePause,
  stopped: CircleStop,
  done: CircleCheck,
  unreachable: CloudOff,
};

export const ChatRow = memo(function ChatRow({ chat, place }: { chat: Chat; place?: string }) {
  const Icon = ICONS[chat.state] ?? Circle;
  const busy = chat.state === "running" || chat.state === "background";
  const mark = busy ? <Spinner size={14} /> : <Icon size={14} aria-hidden />;
  const { holder } = chat.team;
  const notMoved = useNotMoved(chat);
  return (
    <ListRow
      className="chat-row"
      row={chat}
      href={paths.chat(chat.chat)}
      name={chat.title}
      place={place}
      status={notMoved ? `Not moved yet · ${chatStatus(chat)}` : chatStatus(chat)}
      note={notMoved || lastKnown(chat) || heldBy(chat)}
      leading={holder?.handed ? <Face agent={holder.agent} size={14} /> : mark}
      items={() => chatMenu(chat)}
    />
  );
});

/** An agent as its avatar alone, among the pins or in the narrow sidebar. Its tooltip says what its row would. */
export function AgentFace({ agent, pin, ...rest }: { agent: Agent; pin?: boolean } & ComponentProps<"li">) {
  const href = paths.agent(agent.agent);
  const current = useCurrent(href, paths.chat(agent.chat));
  const mark = needsYou(agent) ? "needs you" : agent.unread && "unread";
  return (
    <ContextMenu items={() => agentMenu(agent)}>
      <li
        className="face"
        data-offline={agent.state === "unreachable" || undefined}
        data-needs-you={needsYou(agent) || undefined}
        {...rest}
      >
        <Tooltip
          side={pin ? "bottom" : "right"}
          label={<FullStatus name={agent.name} status={agentStatus(agent)} />}
        >
          <Link
            href={href}
            data-row={!pin || undefined}
            draggable={false}
            aria-current={current}
            aria-label={mark ? `${agent.name}, ${mark}` : agent.name}
            onClick={() => drawerOpen.set(false)}
          >
            <Avatar agent={agent} size={32} />
            {mark && <span className="unread" />}
          </Link>
        </Tooltip>
      </li>
    </ContextMenu>
  );
}
