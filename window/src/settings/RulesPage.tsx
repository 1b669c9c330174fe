import { useEffect, useRef, useState } from "react";
import { call, type OutputOf, Refused, useAction, useCall } from "../api";
import { attempt, Button, Callout, isPressed, Loaded, Refusal, SettingsPage, Textarea } from "../kit";

export function RulesPage() {
  const answer = useCall("rules", {}, { refreshOn: ["rules"] });
  return (
    <SettingsPage
      title="Rules"
      description="Every agent and chat follows these, beside its project's own. They hear of a change at their next step."
    >
      <Loaded answer={answer} rows={6}>
        {(rules) => <Editor rules={rules} />}
      </Loaded>
    </SettingsPage>
  );
}

/** Saves on leaving the field. The host merges what was changed elsewhere since `base`. */
function Editor({ rules }: { rules: OutputOf<"rules"> }) {
  const [held, setHeld] = useState(rules.text);
  const [edit, setEdit] = useState<{ base: string; text: string } | null>(null);
  const [theirs, setTheirs] = useState<string | null>(null);
  useEffect(() => setHeld(rules.text), [rules.text]);

  function settle(text: string, sent?: string) {
    setHeld(text);
    setTheirs(null);
    // What was typed while the save was on its way goes on from what was sent.
    setEdit((now) =>
      now && sent !== undefined && now.text !== sent ? { base: sent, text: now.text } : null,
    );
  }
  const save = useAction(async (base: string | undefined = edit?.base) => {
    if (!edit) return;
    try {
      settle((await call("save_rules", { text: edit.text, base })).text, edit.text);
    } catch (error) {
      if (!(error instanceof Refused && error.code === "rules_conflict")) throw error;
      setTheirs(String(error.details.theirs));
    }
  });
  // A shortcut can leave the page without the field ever losing the focus.
  const unsaved = useRef(edit);
  unsaved.current = theirs === null && !save.busy ? edit : null;
  useEffect(() => () => void (unsaved.current && attempt(call("save_rules", unsaved.current))), []);

  return (
    <div className="stack">
      {theirs !== null && (
        <>
          <Callout tone="warning">
            The same lines were changed elsewhere while you edited. That text is first, then yours.
          </Callout>
          <Textarea readOnly rows={8} aria-label="The other text" value={theirs} />
          <div className="inline">
            <Button onClick={() => save.run(theirs)}>Use mine</Button>
            <Button onClick={() => settle(theirs)}>Discard mine</Button>
          </div>
        </>
      )}
      <Textarea
        className="rules-text mono"
        aria-label="Rules"
        placeholder={
          "For example:\nRun the tests before you say that something works.\nAsk before adding a dependency."
        }
        value={edit?.text ?? held}
        onChange={(event) => setEdit({ base: edit?.base ?? held, text: event.target.value })}
        onBlur={() => theirs === null && save.run()}
        onKeyDown={(event) => {
          if (isPressed("mod+enter", event.nativeEvent)) save.run();
          if (event.key === "Escape") settle(theirs ?? held);
        }}
      />
      <Refusal error={save.error} />
      <p className="field-hint" role="status">
        {edit ? "Saves when you leave the field. Esc puts back what was there." : `Kept in ${rules.path}`}
      </p>
    </div>
  );
}
