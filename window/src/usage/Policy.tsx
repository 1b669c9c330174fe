/** What a project's chats, or one chat, do when a plan runs out. */

import { Hourglass } from "lucide-react";
import { useState } from "react";
import { call, type Project, useAction } from "../api";
import type { Open } from "../chats/context";
import { Dialog, Field, type MenuItem, openDialog, Row, Select } from "../kit";
import { modelName } from "../models/models";
import { laterInPlace } from "../shell/later";

const ModelRows = laterInPlace(() => import("./ModelRows"), "ModelRows");

type Policy = Pick<Project, "onQuota" | "fallbacks">;

const TITLE = "When a plan runs out";
const MOVES = { stop: "Stop", wait: "Wait for the reset", fallback: "Go on with another model" };

function inWords({ onQuota, fallbacks }: Policy): string {
  if (onQuota === "fallback" && fallbacks) return `Go on with ${fallbacks.map(modelName).join(", ")}`;
  return MOVES[onQuota ?? "stop"];
}

interface Props {
  policy: Policy;
  /** What having no policy is called, where that differs from stopping. */
  unset?: string;
  save(policy: Policy): Promise<unknown>;
}

function edit(props: Props): void {
  openDialog((close) => <PolicyDialog {...props} close={close} />);
}

function PolicyDialog({ policy, unset, save, close }: Props & { close(): void }) {
  const [onQuota, setOnQuota] = useState<keyof typeof MOVES | "">(policy.onQuota ?? (unset ? "" : "stop"));
  const [models, setModels] = useState(policy.fallbacks ?? []);
  const fallsBack = onQuota === "fallback";
  const submit = useAction(() =>
    save({ onQuota: onQuota || null, fallbacks: fallsBack ? models : null }).then(close),
  );
  const moves = (["stop", "wait", "fallback"] as const).map((value) => ({ value, label: MOVES[value] }));

  return (
    <Dialog
      title={TITLE}
      action="Save"
      submit={submit}
      disabled={fallsBack && !models.length}
      onClose={close}
    >
      <Field
        label="The turn should"
        hint={fallsBack && "It takes the first with room, and waits if none has any."}
      >
        <Select<typeof onQuota>
          value={onQuota}
          options={unset ? [{ value: "", label: unset }, ...moves] : moves}
          onChange={setOnQuota}
        />
      </Field>
      {fallsBack && <ModelRows ordered models={models} onChange={setModels} />}
    </Dialog>
  );
}

export function ProjectPolicyRow({ project }: { project: Project }) {
  const save = (policy: Policy) => call("configure_project", { project: project.project, ...policy });
  return <Row title={TITLE} description={inWords(project)} onClick={() => edit({ policy: project, save })} />;
}

/** An agent's chat follows the fallback models in its profile instead. */
export function policyMenu({ chat }: Open): MenuItem[] {
  const save = (policy: Policy) => call("configure", { chat: chat.chat, ...policy });
  return [
    !chat.agent && {
      label: TITLE,
      icon: Hourglass,
      hint: chat.onQuota ? inWords(chat) : undefined,
      onSelect: () => edit({ policy: chat, unset: "Do as its project does", save }),
    },
  ];
}
