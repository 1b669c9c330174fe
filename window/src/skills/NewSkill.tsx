import { useState } from "react";
import { call, useAction } from "../api";
import { Dialog, Field, Input, Select } from "../kit";
import type { Scope } from "../settings/ScopeMenu";
import { openSkill } from "./SkillEditor";

export function NewSkill({ scope, close }: { scope: Scope; close(): void }) {
  const [name, setName] = useState("");
  const [description, setDescription] = useState("");
  const [applies, setApplies] = useState<"here" | "everywhere">("here");
  const create = useAction(async () => {
    const owner = applies === "here" ? scope.owner : {};
    const made = await call("create_skill", { ...owner, name: name.trim(), description });
    close();
    openSkill({ ...owner, name: made.name, path: made.path });
  });
  return (
    <Dialog
      title="New skill"
      action="Create and open"
      submit={create}
      disabled={!name.trim() || !description.trim()}
      onClose={close}
    >
      <Field label="Name" hint="Lowercase letters, digits, - and _.">
        <Input
          autoFocus
          value={name}
          maxLength={64}
          placeholder="release-notes"
          autoCapitalize="off"
          spellCheck={false}
          onChange={(event) => setName(event.target.value)}
        />
      </Field>
      <Field label="When to use it" hint="The model decides by this line alone.">
        <Input
          value={description}
          maxLength={1024}
          placeholder="Write release notes in the team's format"
          onChange={(event) => setDescription(event.target.value)}
        />
      </Field>
      {(scope.owner.project || scope.owner.agent) && (
        <Field label="Applies">
          <Select
            value={applies}
            onChange={setApplies}
            options={[
              { value: "here", label: `Only ${scope.name}` },
              { value: "everywhere", label: "Everywhere" },
            ]}
          />
        </Field>
      )}
    </Dialog>
  );
}
