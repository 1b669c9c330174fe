/** Whoever takes part in a conversation: an agent, or a chat. */

import { MessageSquare } from "lucide-react";
import { Avatar } from "../agents/Avatar";
import { sidebar, useSidebar } from "../api";
import type { Sender } from "../api/operations.gen";
import "./teams.css";

export function idOf(party: Sender): string {
  return party.agent ?? party.chat ?? party.name;
}

/** An agent's own chat speaks under the name that the agent has now. */
export function nameOf(party: Sender): string {
  return sidebar.get().agents.find((each) => each.chat === party.chat)?.name ?? party.name;
}

export function namesOf(parties: Sender[]): string {
  return new Intl.ListFormat("en-GB").format(parties.map(nameOf));
}

/** A chat, or an agent that has been deleted, has no character. */
export function Face({ agent: id, size = 16 }: { agent: string | null; size?: number }) {
  const agent = useSidebar().agents.find((each) => each.agent === id);
  if (agent) return <Avatar agent={agent} size={size} mood="calm" />;
  return <MessageSquare className="no-face" size={size} aria-hidden />;
}
