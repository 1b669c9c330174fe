/** Whom a chat works for, at the start of its top bar: a click back to its agent, or to a subagent's parent. */

import { ChevronRight } from "lucide-react";
import { Link } from "wouter";
import { useCall } from "../api";
import { useChat } from "../chats/context";
import { Tooltip } from "../kit";
import { paths } from "../shell/routes";
import { Face } from "./parties";
import { heldBy } from "./sidebar";

export function Lead() {
  const chat = useChat();
  const parent = useCall("check", chat.parent ? { chat: chat.parent, limit: 0 } : null).data;
  const { holder } = chat.team;
  if (parent) {
    return (
      <Crumb
        href={paths.chat(parent.chat)}
        agent={parent.agent}
        name={parent.title}
        hover={`A subagent of ${parent.title}`}
      />
    );
  }
  return (
    holder && (
      <Crumb href={paths.agent(holder.agent)} agent={holder.agent} name={holder.name} hover={heldBy(chat)} />
    )
  );
}

function Crumb({
  href,
  agent,
  name,
  hover,
}: {
  href: string;
  agent: string | null;
  name: string;
  hover?: string;
}) {
  return (
    <>
      <Tooltip label={hover}>
        <Link href={href} className="crumb inline" aria-label={`Back to ${name}`}>
          <Face agent={agent} size={18} />
          <span className="truncate">{name}</span>
        </Link>
      </Tooltip>
      <ChevronRight size={14} className="no-face" aria-hidden />
    </>
  );
}

/** A subagent's approvals are asked on its parent. */
export function AskedBySubagent({ chat }: { chat: string }) {
  const open = useChat();
  const title = open.team.work.find((each) => each.chat === chat)?.title;
  return (
    chat !== open.chat && (
      <p className="muted truncate">Asked by {title ? `the subagent ${title}` : "a subagent"}</p>
    )
  );
}
