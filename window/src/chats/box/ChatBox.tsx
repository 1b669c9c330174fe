/** The foot of an open chat: what stands over the message box, and the box with the chat's draft. */

import { type Ref, use, useImperativeHandle, useRef, useState } from "react";
import { Archived } from "../../agents/Archived";
import { call, useSidebar } from "../../api";
import { ConnectorsChip } from "../../connectors/Chip";
import { laterInPlace } from "../../shell/later";
import { useOpen } from "../context";
import { banners } from "../extensions/banners";
import { boxMenu } from "../extensions/boxMenu";
import { commands } from "../extensions/commands";
import { isGoing } from "../log/stream";
import { MessageBox, type Outgoing } from "./MessageBox";
import { modeCommands, PlusMenu, type Tune } from "./PlusMenu";
import { UnsentContext, useReturnedWords } from "./unsent";
import { useDraft } from "./useDraft";
import "../cards/cards.css";

const Standstill = laterInPlace(() => import("../../moves/Standstill"), "Standstill");

export interface BoxHandle {
  fill(text: string): void;
}

export function ChatBox({ ref, onSent }: { ref: Ref<BoxHandle>; onSent(): void }) {
  const open = useOpen();
  const { chat, agent } = open;
  const id = chat.chat;
  const still = useSidebar().agents.find((each) => each.agent === chat.agent && (each.move || each.runsOn));
  const archived = !still && agent?.archived && agent;
  const field = useRef<HTMLTextAreaElement>(null);
  const [text, setText] = useDraft(chat.draft, (text) => call("save_draft", { chat: id, text }));
  const unsent = use(UnsentContext);
  const onResent = useReturnedWords(id, unsent, setText);
  const [removed, setRemoved] = useState<string[]>([]);
  const held = (unsent?.attachments ?? [])
    .filter(({ blob }) => !removed.includes(blob))
    .map(({ blob, name, size }) => ({ id: blob, name, size }));
  const focus = () => field.current?.focus();
  useImperativeHandle(ref, () => ({
    fill(words) {
      setText(words);
      focus();
    },
  }));

  const asked = chat.questions[0]?.kind === "question" ? chat.questions[0].question : undefined;
  async function send({ text, attachments, requestId }: Outgoing) {
    if (unsent) {
      const { turn, seq } = unsent;
      await call("rewind", { chat: id, turn, seq, message: text, attachments, without: removed, requestId });
      setRemoved([]);
      onResent(seq);
    } else if (asked && !attachments.length)
      await call("answer", { chat: id, question: asked, answer: text, requestId });
    else await call("steer", { chat: id, message: text, attachments, requestId });
    onSent();
  }
  const tune: Tune = (changes) => call("configure", { chat: id, ...changes });
  const own = commands
    .filter((each) => each.when?.(open) ?? true)
    .map((each) => ({ ...each, run: () => each.run(open) }));
  const mode = chat.mode === "auto" ? "" : ` · ${chat.mode} mode`;

  return (
    <div className="chat-foot">
      <div className="chat-column">
        <div className="banners">
          {Object.entries(banners).map(([name, Banner]) => (
            <Banner key={name} />
          ))}
        </div>
        {still && <Standstill agent={still} />}
        {archived && <Archived agent={archived} />}
        {!archived && (!still || asked) && (
          <MessageBox
            {...{ field, text, setText, held }}
            onRemoveHeld={(blob) => setRemoved([...removed, blob])}
            folderOf={{ chat: id }}
            placeholder={asked ? "Type your answer" : `${agent ? `Message ${agent.name}` : "Message"}${mode}`}
            commands={[...own, ...modeCommands(tune)]}
            menu={(attach) => (
              <PlusMenu
                {...{ tune, attach }}
                settings={chat}
                commands={own}
                more={() => boxMenu.flatMap((more) => more(open))}
                onClosed={focus}
              />
            )}
            onSend={send}
            onStop={isGoing(chat) || chat.state === "queued" ? () => call("stop", { chat: id }) : undefined}
          />
        )}
        <ConnectorsChip />
      </div>
    </div>
  );
}
