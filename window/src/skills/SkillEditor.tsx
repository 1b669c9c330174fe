/** A SKILL.md, edited here because the host's files may be on another machine. */

import { useState } from "react";
import { call, type InputOf, useAction, useCall } from "../api";
import { Button, confirm, Dialog, isPressed, Loaded, openDialog, Refusal, Textarea } from "../kit";

type Which = InputOf<"skill">;

export function openSkill(which: Which): void {
  openDialog((close) => <SkillEditor {...{ which, close }} />);
}

function SkillEditor({ which, close }: { which: Which; close(): void }) {
  const answer = useCall("skill", which);
  const skill = answer.data;
  const [typed, setTyped] = useState<string | null>(null);
  const changed = typed !== null && typed !== skill?.text;
  const save = useAction(async (base?: string) => {
    if (changed) await call("save_skill", { ...which, text: typed, base });
    close();
  });
  const conflict = save.error?.code === "skill_conflict";
  async function leave() {
    const asked = {
      title: "Discard your changes?",
      body: "They have not been saved.",
      action: "Discard",
      danger: true,
    };
    if (!changed || (await confirm(asked))) close();
  }
  const replace = (
    <Button variant="danger" onClick={() => save.run()}>
      Replace with mine
    </Button>
  );
  const keeper = skill && !skill.editable && (skill.harness ?? skill.plugin ?? "Lookout");
  return (
    <Dialog
      title={which.name}
      description={
        <span className="skill-path">
          {keeper ? `From ${keeper}, and read only: ${which.path}` : which.path}
        </span>
      }
      size="lg"
      action="Save"
      submit={{ run: () => save.run(skill?.text), busy: save.busy }}
      disabled={conflict}
      aside={conflict && replace}
      footer={!skill?.editable && <Button onClick={close}>Done</Button>}
      onClose={leave}
    >
      <Loaded answer={answer} rows={8}>
        {({ text, editable }) => (
          <Textarea
            autoFocus={editable}
            className="skill-text"
            aria-label="SKILL.md"
            readOnly={!editable}
            spellCheck={false}
            value={typed ?? text}
            onFocus={({ target }) => {
              if (editable && typed === null && !target.selectionEnd)
                target.setSelectionRange(text.length, text.length);
            }}
            onChange={(event) => setTyped(event.target.value)}
            onKeyDown={(event) => {
              if (editable && isPressed("mod+enter", event.nativeEvent)) save.run(text);
            }}
          />
        )}
      </Loaded>
      <Refusal
        error={
          save.error && conflict
            ? { ...save.error, next: "Replace it, or cancel to keep the other." }
            : save.error
        }
      />
    </Dialog>
  );
}
