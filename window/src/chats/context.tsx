/** The open chat, for everything that is drawn inside its screen. */

import { type ComponentType, createContext, use } from "react";
import { Avatar } from "../agents/Avatar";
import type { Agent } from "../api";
import type { ChatDetail } from "../api/operations.gen";
import { type Live, NOTHING } from "./log/stream";

export const ChatContext = createContext<ChatDetail | null>(null);
export const AgentContext = createContext<Agent | null>(null);
/** Apart from the chat, so that each streamed word draws only what shows it. */
export const LiveContext = createContext<Live>(NOTHING.live);
/** A step can open a subagent's transcript, which is made of steps. The screen hands it down, so they don't import it. */
export const SubagentContext = createContext<ComponentType<{ parent: string; task: string }>>(() => null);

export function useChat(): ChatDetail {
  const chat = use(ChatContext);
  if (!chat) throw new Error("This belongs inside a chat's screen.");
  return chat;
}

/** The agent whose one conversation this is. Null in a project's chat, and in an agent's side chats. */
export function useAgent(): Agent | null {
  return use(AgentContext);
}

/** What a menu or a tab is offered for. */
export interface Open {
  chat: ChatDetail;
  agent: Agent | null;
}

export function useOpen(): Open {
  return { chat: useChat(), agent: useAgent() };
}

export function AgentFace({ size }: { size: number }) {
  const agent = useAgent();
  return agent && <Avatar agent={agent} size={size} />;
}
