/** The message box. A message leaves it only once the host has taken it; a refused one stays, under its cause. */

import { ArrowUp, FileText, Mic, Square, X } from "lucide-react";
import { type ReactNode, type RefObject, useRef, useState } from "react";
import type { Upload } from "../../api/operations.gen";
import { attempt, Callout, IconButton, problemOf, Words } from "../../kit";
import { useDroppedFiles } from "../../shell/dropping";
import { size } from "../words";
import type { FolderOf, SlashCommand } from "./suggestions";
import { TextArea } from "./TextArea";
import { type Attached, LIMITS, newId, readFiles } from "./uploads";
import { useDictation } from "./useDictation";
import type { SetText } from "./useDraft";
import "./box.css";

export interface Outgoing {
  text: string;
  attachments: Upload[];
  /** The same for each try of one message, so that a lost answer can't send it twice. */
  requestId: string;
}

type Chip = Omit<Attached, "data">;

interface Props {
  field: RefObject<HTMLTextAreaElement | null>;
  text: string;
  setText: SetText;
  /** Attachments that the host already has. */
  held?: Chip[];
  onRemoveHeld?(id: string): void;
  placeholder: string;
  commands: SlashCommand[];
  /** Whose files `@` offers. */
  folderOf: FolderOf;
  /** Draws the + button, given the way to pick files. */
  menu(attach: () => void): ReactNode;
  onSend(message: Outgoing): Promise<unknown>;
  /** Given while there is a turn to stop. */
  onStop?(): Promise<unknown>;
}

export function MessageBox({
  field,
  text,
  setText,
  held = [],
  onRemoveHeld,
  placeholder,
  commands,
  folderOf,
  menu,
  onSend,
  onStop,
}: Props) {
  const [files, setFiles] = useState<Attached[]>([]);
  const [fault, setFault] = useState("");
  const [busy, setBusy] = useState(false);
  const unanswered = useRef<{ content: string; requestId: string } | null>(null);
  const picker = useRef<HTMLInputElement>(null);
  const dropping = useDroppedFiles(attach);
  const dictation = useDictation(
    (words) => setText((now) => now + (/\S$/.test(now) ? " " : "") + words),
    setFault,
  );
  const chips = [...held, ...files];
  const empty = !text.trim() && !chips.length;

  async function attach(picked: File[]) {
    const { read, faults } = await readFiles(picked, chips.length);
    setFiles((now) => [...now, ...read]);
    setFault(faults.join(" "));
    field.current?.focus();
  }

  async function send() {
    if (empty || busy) return;
    const content = [text, ...chips.map((file) => file.id)].join("\0");
    if (unanswered.current?.content !== content) unanswered.current = { content, requestId: newId() };
    const attachments = files.map(({ name, data }) => ({ name, data }));
    setBusy(true);
    setFault("");
    try {
      await onSend({ text: text.trim(), attachments, requestId: unanswered.current.requestId });
      unanswered.current = null;
      setText((now) => (now.startsWith(text) ? now.slice(text.length) : now));
      setFiles((now) => now.filter((file) => !files.includes(file)));
    } catch (refusal) {
      const { message, next } = problemOf(refusal);
      setFault(`Not sent. ${message} ${next}`);
    } finally {
      setBusy(false);
    }
  }

  return (
    <>
      {fault && (
        <Callout tone="danger">
          <Words text={fault} />
        </Callout>
      )}
      <div className="message-box" data-dropping={dropping || undefined}>
        {dropping && <p className="box-note">Drop to attach. {LIMITS}.</p>}
        {chips.length > 0 && (
          <Chips
            files={chips}
            onRemove={(file) =>
              held.includes(file) ? onRemoveHeld?.(file.id) : setFiles(files.filter((each) => each !== file))
            }
          />
        )}
        <div className="box-line">
          {menu(() => picker.current?.click())}
          <TextArea
            {...{ field, text, placeholder, commands, folderOf }}
            onChange={setText}
            onSend={send}
            onFiles={attach}
          />
          {dictation && (
            <IconButton
              icon={Mic}
              label="Dictate"
              className="box-mic"
              aria-pressed={dictation.listening}
              onClick={dictation.toggle}
            />
          )}
          {onStop && empty ? (
            <IconButton
              icon={Square}
              label="Stop"
              variant="secondary"
              className="box-stop"
              onClick={() => attempt(onStop)}
            />
          ) : (
            <IconButton
              icon={ArrowUp}
              label="Send"
              keys="enter"
              variant="primary"
              disabled={empty}
              aria-busy={busy}
              onClick={send}
            />
          )}
        </div>
        <input
          ref={picker}
          type="file"
          multiple
          hidden
          onChange={({ target }) => {
            attach([...(target.files ?? [])]);
            target.value = "";
          }}
        />
      </div>
    </>
  );
}

function Chips({ files, onRemove }: { files: Chip[]; onRemove(file: Chip): void }) {
  return (
    <ul className="attachments" aria-label="Attachments" title={LIMITS}>
      {files.map((file) => (
        <li key={file.id} className="file-chip">
          {file.preview ? <img src={file.preview} alt="" /> : <FileText />}
          <span className="truncate">{file.name}</span>
          <small>{size(file.size)}</small>
          <IconButton icon={X} label={`Remove ${file.name}`} size="sm" onClick={() => onRemove(file)} />
        </li>
      ))}
    </ul>
  );
}
