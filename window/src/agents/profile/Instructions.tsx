/**
 * An agent's standing instructions, which it may change while you do. A save names the text that the edit
 * began from, so the host can keep both changes, or say that they clash.
 */

import { useEffect, useRef } from "react";
import { call, Refused, useCall } from "../../api";
import { useAfterTurn } from "../../chats/useAfterTurn";
import { firstLine } from "../../chats/words";
import {
  Button,
  Callout,
  createStore,
  isPressed,
  keysLabel,
  Loaded,
  type Problem,
  problemOf,
  Refusal,
  Textarea,
  useStore,
} from "../../kit";
import type { RowProps } from "./props";

interface Edit {
  base: string;
  mine: string;
  theirs?: string;
  error?: Problem;
  /** The host has it, and the field shows it until the host's text arrives. */
  saved?: boolean;
}

/** By agent, and outside the row: an edit that couldn't be saved outlasts the row's closing. */
const edits = createStore<Record<string, Edit | undefined>>({});

function setEdit(agent: string, edit: Edit | undefined): void {
  edits.set({ ...edits.get(), [agent]: edit });
}

function useInstructions(agent: string) {
  const answer = useCall("agent", { agent }, { refreshOn: ["agents"] });
  useAfterTurn(answer.reload);
  return answer;
}

export function InstructionsValue({ agent: { agent } }: RowProps) {
  const text = useInstructions(agent).data?.instructions;
  const edit = useStore(edits)[agent];
  if (edit?.error || edit?.theirs !== undefined) return <span className="profile-unsaved">Not saved</span>;
  return text === undefined ? "" : firstLine(text).replace(/^#+ */, "") || "None";
}

async function save(agent: string, { base, mine }: Edit): Promise<void> {
  try {
    const instructions = base.includes("\r\n") ? mine.replace(/\r?\n/g, "\r\n") : mine;
    const saved = await call("configure_agent", { agent, instructions, instructionsBase: base });
    const now = edits.get()[agent];
    // What was typed meanwhile began from what was sent.
    if (now)
      setEdit(
        agent,
        now.mine === mine
          ? { base: saved.instructions, mine: saved.instructions, saved: true }
          : { base: instructions, mine: now.mine },
      );
  } catch (refusal) {
    const now = edits.get()[agent];
    const clash = refusal instanceof Refused && refusal.code === "instructions_conflict";
    const why = clash ? { theirs: String(refusal.details.theirs) } : { error: problemOf(refusal) };
    if (now) setEdit(agent, { base, mine: now.mine, ...why });
  }
}

export function Instructions({ agent: { agent, name } }: RowProps) {
  const answer = useInstructions(agent);
  const edit = useStore(edits)[agent];
  const saving = useRef(false);
  // biome-ignore lint/correctness/useExhaustiveDependencies: each new answer takes over from a saved edit
  useEffect(() => {
    if (edits.get()[agent]?.saved) setEdit(agent, undefined);
  }, [agent, answer.data]);

  async function commit(wanted = edits.get()[agent]) {
    if (!wanted || wanted.saved || wanted.theirs !== undefined || saving.current) return;
    saving.current = true;
    await save(agent, wanted);
    saving.current = false;
    answer.reload();
  }
  const commitOnClose = useRef(commit);
  useEffect(() => () => void commitOnClose.current(), []);
  const discard = () => {
    setEdit(agent, undefined);
    answer.reload();
  };

  const theirs = edit?.theirs;
  return (
    <Loaded answer={answer}>
      {({ instructions }) => (
        <>
          {theirs !== undefined && (
            <>
              <Callout tone="warning">
                {name} changed the same lines while you edited. Its text is above yours.
              </Callout>
              <Textarea aria-label={`${name}'s text`} className="instructions" readOnly value={theirs} />
            </>
          )}
          <Textarea
            aria-label="Instructions"
            className="instructions"
            placeholder="What it is for, and how it should work"
            autoFocus
            value={edit?.mine ?? instructions}
            onChange={({ target }) =>
              setEdit(agent, { base: edit?.base ?? instructions, theirs, mine: target.value })
            }
            onBlur={() => commit()}
            onKeyDown={(event) => {
              if (isPressed("mod+enter", event.nativeEvent)) commit();
              if (isPressed("escape", event.nativeEvent)) discard();
            }}
          />
          <Refusal error={edit?.error} />
          {edit && theirs !== undefined ? (
            <div className="inline">
              <Button variant="primary" onClick={() => commit({ base: theirs, mine: edit.mine })}>
                Use mine
              </Button>
              <Button onClick={discard}>Discard mine</Button>
            </div>
          ) : (
            <p className="field-hint">
              {edit && !edit.saved
                ? `${keysLabel("mod+enter")} saves, and Esc reverts.`
                : "Kept as AGENTS.md in its home."}
            </p>
          )}
        </>
      )}
    </Loaded>
  );
}
