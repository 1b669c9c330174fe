/** The text of the message box, with its suggestions. Enter sends, except on a phone or while composing. */

import { Fragment, type KeyboardEvent, type RefObject, useLayoutEffect, useState } from "react";
import { flushSync } from "react-dom";
import { attempt, useListbox } from "../../kit";
import { type FolderOf, type SlashCommand, type Suggestion, useSuggestions } from "./suggestions";

const TOUCH = matchMedia("(pointer: coarse)");

interface Props {
  field: RefObject<HTMLTextAreaElement | null>;
  text: string;
  placeholder: string;
  commands: SlashCommand[];
  folderOf: FolderOf;
  onChange(text: string): void;
  onSend(): void;
  onFiles(files: File[]): void;
}

export function TextArea({ field, text, placeholder, commands, folderOf, onChange, onSend, onFiles }: Props) {
  /** Null while suggestions are put away. */
  const [caret, setCaret] = useState<number | null>(null);
  const before = caret === null ? "" : text.slice(0, caret);
  const { word, offered } = useSuggestions(before, commands, folderOf);
  const listbox = useListbox(offered, pick, word);

  // biome-ignore lint/correctness/useExhaustiveDependencies: its height follows the text
  useLayoutEffect(() => {
    const element = field.current;
    if (!element || CSS.supports("field-sizing", "content")) return;
    element.style.height = "auto";
    element.style.height = `${element.scrollHeight}px`;
  }, [field, text]);

  function pick({ insert, run }: Suggestion) {
    const head = before.slice(0, before.length - word.length) + insert;
    flushSync(() => onChange(head + text.slice(before.length)));
    field.current?.setSelectionRange(head.length, head.length);
    setCaret(null);
    if (run) attempt(run);
  }

  function onKeyDown(event: KeyboardEvent<HTMLTextAreaElement>) {
    // Safari ends a composition before the Enter that confirms it, and marks that key only by its code.
    if (event.nativeEvent.isComposing || event.keyCode === 229) return;
    if (offered.length && !event.shiftKey) {
      const active = offered.find((each, at) => listbox.option(each, at)["aria-selected"]);
      if (event.key === "Tab" && active) pick(active);
      else if (event.key === "Escape") setCaret(null);
      else return listbox.input.onKeyDown(event);
      event.preventDefault();
    } else if (
      event.key === "Enter" &&
      !event.shiftKey &&
      (!TOUCH.matches || event.metaKey || event.ctrlKey)
    ) {
      event.preventDefault();
      onSend();
    }
  }

  return (
    <>
      {offered.length > 0 && (
        // biome-ignore lint/a11y/useAriaPropsSupportedByRole: its role comes with the list's other props
        <div className="floating menu suggestions" aria-label="Suggestions" {...listbox.list}>
          {offered.map((each, at) => (
            <Fragment key={`${each.group} ${each.label} ${each.hint}`}>
              {each.group !== offered[at - 1]?.group && (
                <div className="menu-heading" aria-hidden>
                  {each.group}
                </div>
              )}
              <div className="menu-item" {...listbox.option(each, at)}>
                <each.icon aria-hidden />
                <span className="truncate">{each.label}</span>
                <span className="menu-hint truncate">{each.hint}</span>
              </div>
            </Fragment>
          ))}
        </div>
      )}
      <textarea
        ref={field}
        rows={1}
        autoFocus={!TOUCH.matches}
        value={text}
        placeholder={placeholder}
        aria-label="Message"
        aria-autocomplete="list"
        aria-controls={offered.length ? listbox.list.id : undefined}
        aria-activedescendant={listbox.input["aria-activedescendant"]}
        onChange={({ target }) => {
          onChange(target.value);
          setCaret(target.selectionStart);
        }}
        onSelect={({ currentTarget }) =>
          setCaret((now) => (now === currentTarget.selectionStart ? now : null))
        }
        onBlur={() => setCaret(null)}
        onKeyDown={onKeyDown}
        onPaste={(event) => {
          // A copy from a document holds its text and a picture of it, and means the text.
          const { files, types } = event.clipboardData;
          if (!files.length || (types.includes("text/plain") && types.includes("text/html"))) return;
          event.preventDefault();
          onFiles([...files]);
        }}
      />
    </>
  );
}
