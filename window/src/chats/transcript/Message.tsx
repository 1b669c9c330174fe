import { Copy, Ellipsis, ListTree } from "lucide-react";
import { type ReactNode, use } from "react";
import { flushSync } from "react-dom";
import type { MessageEntry, Sender } from "../../api/operations.gen";
import { copy, IconButton, Menu, type MenuItem, moment } from "../../kit";
import { Markdown } from "../../markdown/Markdown";
import { modelName } from "../../models/models";
import { FromLine, isModel } from "../../teams/MailRows";
import { useOpen } from "../context";
import type { MenuMessage } from "../extensions/menuMessage";
import { messageMenu } from "../extensions/messageMenu";
import type { Worked } from "../log/rows";
import type { Said } from "../log/turns";
import { OpenedContext, useOpened } from "../steps/opened";
import { Attachments } from "./Attachments";
import { focusStretch, WorkedButton } from "./Stretch";

const LONG = 1500;

export function senderWords({ kind, name }: Sender): string {
  return kind === "chat" || kind === "routine" ? `the ${kind} ${name}` : name;
}

export function Incoming({ entry, steps }: { entry: MessageEntry; steps?: string }) {
  const [whole, setWhole] = useOpened(`whole:${entry.seq}`);
  const { seq, turn, text, sender } = entry;
  const yours = sender.kind === "user";
  const shown = whole || text.length <= LONG ? text.trim() : `${text.slice(0, LONG * 0.6).trim()}…`;
  return (
    <article
      className="message"
      data-side={yours ? "yours" : "other"}
      aria-label={yours ? "You" : sender.name}
    >
      {isModel(sender) ? (
        <FromLine entry={entry} />
      ) : (
        !yours && <div className="message-from">Message from {senderWords(sender)}</div>
      )}
      <Attachments files={entry.attachments} />
      <div className="message-line">
        {text.trim() && (
          <div className={isModel(sender) ? "bubble" : "bubble as-written"}>
            {isModel(sender) ? <Markdown text={shown} /> : shown}
            {text.length > LONG && (
              <button
                type="button"
                className="bubble-more"
                aria-expanded={whole}
                onClick={() => setWhole(!whole)}
              >
                {whole ? "Show less" : "Show all"}
              </button>
            )}
          </div>
        )}
        <Tray message={{ seq, turn, text, incoming: true }} heading={moment(entry.at)} steps={steps} />
      </div>
    </article>
  );
}

export function Reply({
  said,
  turn,
  steps,
  worked,
}: {
  said: Said;
  turn: number;
  steps?: string;
  worked?: Worked;
}) {
  const { agent } = useOpen();
  const message = { seq: said.seq, turn, text: said.text, incoming: false };
  return (
    <article className="message" data-side="theirs" aria-label={agent?.name ?? "Reply"}>
      <div className="message-line">
        <div className="bubble">
          <Markdown text={said.text} />
        </div>
        <Tray message={message} heading={`${moment(said.at)} · ${modelName(said.model)}`} steps={steps}>
          {worked && <WorkedButton worked={worked} />}
        </Tray>
      </div>
    </article>
  );
}

interface TrayProps {
  message: Omit<MenuMessage, "chat" | "agent">;
  heading: string;
  steps?: string;
  children?: ReactNode;
}

/** What stands beside a message when it is pointed at. */
function Tray({ message, heading, steps, children }: TrayProps) {
  const [open, { set }] = [useOpen(), use(OpenedContext)];
  const viewSteps = (key: string) => {
    flushSync(() => set({ [key]: true }));
    focusStretch(key);
  };
  const items = (): MenuItem[] => [
    { heading },
    { label: "Copy", icon: Copy, onSelect: () => copy(message.text) },
    steps !== undefined && { label: "View steps", icon: ListTree, onSelect: () => viewSteps(steps) },
    "separator",
    ...messageMenu.flatMap((more) => more({ ...open, ...message })),
  ];
  return (
    <div className="message-tray">
      {children}
      <Menu items={items} align="start">
        <IconButton icon={Ellipsis} label="Message menu" size="sm" />
      </Menu>
    </div>
  );
}
