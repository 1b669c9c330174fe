/** Starts a chat in a project. There is one draft, so that it stays in the box when the project is changed. */

import { CloudOff, X } from "lucide-react";
import { useRef, useState } from "react";
import { useSearchParams } from "wouter";
import { call, type Project, useCall, useSidebar } from "../api";
import { connectorsItem } from "../connectors/inChat";
import { Callout, deviceStore, IconButton, Select, useStore } from "../kit";
import { projectLabel, projectsOn, useScreenOn } from "../machines/place";
import { ModelPicker } from "../models/ModelPicker";
import { navigate, paths, TopBar } from "../shell";
import { MessageBox, type Outgoing } from "./box/MessageBox";
import { modeCommands, PlusMenu, type Settings, type Tune } from "./box/PlusMenu";
import { useDraft } from "./box/useDraft";
import { newChatFields } from "./extensions/newChat";
import type { StartFields } from "./extensions/newChatField";
import "./chat.css";

const SCRATCH = "Scratch";
const lastProject = deviceStore("new-chat-project", "");

export function NewChatScreen() {
  const { projects } = useSidebar();
  const [query] = useSearchParams();
  const last = useStore(lastProject);
  const wanted = query.get("project") ?? last;
  const here = projectsOn(null, projects);
  const project =
    wanted === SCRATCH
      ? here.find((each) => each.scratch)
      : (projects.find((each) => each.project === wanted) ?? here[0] ?? projects[0]);
  useScreenOn(project?.machine);
  return (
    <>
      <TopBar>
        <h1>New chat</h1>
      </TopBar>
      <div className="new-chat">
        <Start project={project} folder={project?.project === wanted ? query.get("folder") : null} />
      </div>
    </>
  );
}

/** Without a project, it starts in Scratch, which the host makes when it is first used. */
function Start({ project, folder }: { project?: Project; folder: string | null }) {
  const { projects } = useSidebar();
  const kept = useCall("new_chat_draft", {}, { refreshOn: ["drafts"] }).data?.text ?? "";
  const [text, setText] = useDraft(kept, (text) => call("save_new_chat_draft", { text }));
  const id = project?.project ?? SCRATCH;
  const field = useRef<HTMLTextAreaElement>(null);
  const machine = project?.machine ?? null;
  const [picked, setPicked] = useState<{ on: string | null; settings: Partial<Settings> }>();
  // Each machine has models of its own.
  const chosen: Partial<Settings> =
    picked?.on === machine ? picked.settings : { mode: picked?.settings.mode };
  const [extra, setExtra] = useState<{ of: string; fields: StartFields }>();
  const fields = extra && extra.of === id ? extra.fields : {};
  const tune: Tune = (changes) => setPicked({ on: machine, settings: { ...chosen, ...changes } });
  const settings: Settings = {
    model: chosen.model ?? project?.model ?? null,
    effort: chosen.effort ?? project?.effort ?? null,
    variant: chosen.variant ?? null,
    mode: chosen.mode ?? project?.mode ?? "auto",
  };
  const options = projects.map((each) => ({ value: each.project, label: projectLabel(each) }));
  if (!projectsOn(null, projects).some((each) => each.scratch))
    options.push({ value: SCRATCH, label: SCRATCH });

  async function send({ text, ...rest }: Outgoing) {
    const where = folder ? { project: folder, machine, worktree: false } : { ...fields, project: id };
    const started = await call("delegate", { ...chosen, ...rest, ...where, prompt: text });
    lastProject.set(started.project ?? "");
    navigate(paths.chat(started.chat));
  }

  return (
    <div className="chat-column">
      <h2>What should be done?</h2>
      {project?.offline && (
        <Callout icon={CloudOff}>
          {project.machine} is offline. A chat can start there once it is back.
        </Callout>
      )}
      <MessageBox
        {...{ field, text, setText }}
        folderOf={{ project: project?.project }}
        placeholder={`Describe the task${settings.mode === "auto" ? "" : ` · ${settings.mode} mode`}`}
        commands={modeCommands(tune)}
        menu={(attach) => (
          <PlusMenu
            {...{ settings, tune, attach }}
            more={() => [connectorsItem({ project: project?.project })]}
            onClosed={() => field.current?.focus()}
          />
        )}
        onSend={send}
      />
      <div className="new-chat-fields">
        <Select
          aria-label="Project"
          value={id}
          options={options}
          onChange={(to) => navigate(paths.newChat(to), { replace: true })}
        />
        {folder && (
          <span className="inline muted new-chat-folder">
            <span className="truncate" title={folder}>
              In {folder.split("/").at(-1)}
            </span>
            <IconButton
              icon={X}
              size="sm"
              label="Use the project's own folder"
              onClick={() => navigate(paths.newChat(id), { replace: true })}
            />
          </span>
        )}
        {project &&
          !folder &&
          Object.entries(newChatFields).map(([name, Field]) => (
            <Field
              key={name}
              {...{ project, fields }}
              onChange={(changes) => setExtra({ of: id, fields: { ...fields, ...changes } })}
            />
          ))}
        <ModelPicker model={settings.model} effort={settings.effort} onChange={tune} />
      </div>
    </div>
  );
}
