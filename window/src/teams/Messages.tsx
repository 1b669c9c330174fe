/** Messages between agents, drawn as a chat. */

import { MessagesSquare } from "lucide-react";
import { type ReactNode, useEffect, useRef, useState } from "react";
import { type InputOf, useCall } from "../api";
import type { Exchange, Mailed, Sender } from "../api/operations.gen";
import { Button, Dialog, Empty, Loaded, moment } from "../kit";
import { Markdown } from "../markdown/Markdown";
import { HeldRow } from "./Banners";
import { Face, idOf, nameOf, namesOf } from "./parties";

const AT_FIRST = 200;
const MOST = 2000;
const STATES: Partial<Record<Mailed["state"], string>> = {
  waiting: "Waiting for reply",
  failed: "Not answered",
  dropped: "Not delivered",
};

interface BetweenProps {
  chat: string;
  other: Sender;
  at?: string;
  close(): void;
}

export function Between({ chat, other, at, close }: BetweenProps) {
  const own = useCall("check", { chat, limit: 0 }, { refreshOn: ["team"] }).data;
  const held = own?.team.held.filter((each) => idOf(each.other) === idOf(other)) ?? [];
  return (
    <Thread
      title={own ? `${own.title} and ${nameOf(other)}` : nameOf(other)}
      which={{ chat, other: idOf(other) }}
      isOwn={(message) => message.fromChat === chat}
      {...{ at, close }}
    >
      {held.map(({ conversation, why }) => (
        <HeldRow key={conversation} title={`Held with ${nameOf(other)}`} {...{ conversation, why }} />
      ))}
    </Thread>
  );
}

/** Whoever began it is on the right. */
export function Conversation({ conversation, close }: { conversation: Exchange; close(): void }) {
  const { conversation: id, parties } = conversation;
  const listed = useCall("agent_activity", { limit: 1000 }, { refreshOn: ["team"] }).data?.conversations;
  const { state, why } = listed?.find((each) => each.conversation === id) ?? conversation;
  return (
    <Thread
      title={namesOf(parties)}
      which={{ conversation: id }}
      isOwn={(message) => idOf(message.sender) === (parties[0] && idOf(parties[0]))}
      addressed={parties.length > 2}
      close={close}
    >
      {(state === "held" || state === "stopped") && (
        <HeldRow title={state === "held" ? "Held" : "Stopped"} conversation={id} why={why ?? ""} />
      )}
    </Thread>
  );
}

interface ThreadProps {
  title: string;
  which: InputOf<"agent_messages">;
  isOwn(message: Mailed): boolean;
  /** Each message says whom it went to. */
  addressed?: boolean;
  at?: string;
  close(): void;
  /** What stands under the messages. */
  children: ReactNode;
}

function Thread({ title, which, isOwn, addressed, at, close, children }: ThreadProps) {
  const [limit, setLimit] = useState(AT_FIRST);
  const answer = useCall("agent_messages", { ...which, limit }, { refreshOn: ["team"], keep: true });
  const messages = answer.data?.messages ?? [];
  const more = messages.length === limit && limit < MOST;
  const found = messages.some((each) => each.message === at);
  if (at && more && !found) setLimit(MOST);
  const target = found ? at : messages.at(-1)?.message;

  return (
    <Dialog size="lg" title={title} onClose={close} footer={<div className="thread-foot">{children}</div>}>
      <Loaded answer={answer}>
        {() =>
          messages.length ? (
            // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls by keyboard
            <section className="thread" aria-label="Messages" tabIndex={0}>
              {more && (
                <Button size="sm" variant="ghost" onClick={() => setLimit(MOST)}>
                  Show earlier
                </Button>
              )}
              {messages.map((message) => (
                <Bubble
                  key={message.message}
                  {...{ message, addressed }}
                  own={isOwn(message)}
                  target={message.message === target}
                  marked={message.message === at}
                />
              ))}
            </section>
          ) : (
            <Empty icon={MessagesSquare} title="No messages">
              Nothing has passed between them in this chat.
            </Empty>
          )
        }
      </Loaded>
    </Dialog>
  );
}

interface BubbleProps {
  message: Mailed;
  own: boolean;
  addressed?: boolean;
  /** It is brought into view. */
  target: boolean;
  marked: boolean;
}

function Bubble({ message, own, addressed, target, marked }: BubbleProps) {
  const { sender, recipient, state, at, text } = message;
  const article = useRef<HTMLElement>(null);
  useEffect(() => {
    if (target) article.current?.scrollIntoView({ block: "center" });
  }, [target]);
  return (
    <article
      ref={article}
      className="thread-message"
      data-side={own ? "right" : "left"}
      aria-current={marked || undefined}
      aria-label={nameOf(sender)}
    >
      <div className="thread-from">
        <Face agent={sender.agent} />
        <span className="truncate">
          <strong>{nameOf(sender)}</strong>
          {addressed && ` to ${nameOf(recipient)}`}
        </span>
        <time dateTime={at}>{moment(at)}</time>
      </div>
      <div className="thread-bubble">
        <Markdown text={text} />
      </div>
      {STATES[state] && <div className="thread-from">{STATES[state]}</div>}
    </article>
  );
}
