import { useId } from "react";
import { useCall } from "../api";
import type { NewChatFieldProps } from "../chats/extensions/newChatField";
import { Switch } from "../kit";
import "./worktrees.css";

/** Beside the project on the New chat screen, for a repository that has a commit. */
export function WorktreeSwitch({ project, fields, onChange }: NewChatFieldProps) {
  const id = useId();
  const { data } = useCall("projects", project.scratch ? null : { project: project.project });
  if (!data?.projects[0]?.worktree.available) return null;
  return (
    <span className="worktree-switch">
      <Switch
        id={id}
        checked={fields.worktree ?? project.worktreeByDefault}
        onChange={(worktree) => onChange({ worktree })}
      />
      <label htmlFor={id}>Worktree</label>
    </span>
  );
}
