/** A project's menu. A feature adds a line. */

import { BotMessageSquare, Copy, Plug, Settings2, SquarePen, Trash2 } from "lucide-react";
import { call, type Project, sidebar } from "../api";
import { connectorsPath } from "../connectors/reading";
import { confirm, copy, type MenuItem } from "../kit";
import { navigate, paths } from "../shell/routes";
import { arrived, leave, newAgent } from "../sidebar/actions";
import { tellWhatStayed } from "../worktrees/parting";

export function projectMenu(project: Project): MenuItem[] {
  const id = project.project;
  return [
    { label: "New chat", icon: SquarePen, onSelect: () => navigate(paths.newChat(id)) },
    {
      label: "New agent for this project",
      icon: BotMessageSquare,
      onSelect: () => newAgent({ projects: [id], machine: project.machine }),
    },
    "separator",
    { label: "Project settings", icon: Settings2, onSelect: () => navigate(paths.project(id)) },
    { label: "Connectors and skills", icon: Plug, onSelect: () => navigate(connectorsPath({ project: id })) },
    { label: "Copy path", icon: Copy, onSelect: () => copy(project.folder) },
    "separator",
    { label: "Remove project", icon: Trash2, danger: true, onSelect: () => removeProject(project) },
  ];
}

export async function removeProject({ project, name }: Project): Promise<void> {
  const body =
    "This stops its chats and deletes them for good. Its folder and the files in it stay, and so does each worktree with work that isn't merged or pushed.";
  if (!(await confirm({ title: `Remove ${name}?`, body, action: "Remove project", danger: true }))) return;
  const chats = sidebar.get().chats.filter((chat) => chat.project === project);
  tellWhatStayed(await call("delete_project", { project }));
  await arrived(({ projects }) => !projects.some((each) => each.project === project));
  leave(paths.project(project), paths.newChat(), ...chats.map(({ chat }) => paths.chat(chat)));
}
