import {
  Archive,
  CheckCheck,
  CloudOff,
  Folder,
  FolderPlus,
  NotebookPen,
  Plus,
  SquarePen,
} from "lucide-react";
import { useState } from "react";
import { type Chat, call, type Project, useCall, useSidebar } from "../api";
import { IconButton, type MenuItem } from "../kit";
import { projectLabel } from "../machines/place";
import { addProject } from "../projects/adding";
import { projectMenu } from "../projects/menu";
import { navigate, paths } from "../shell/routes";
import { useFolded } from "./arrangement";
import { Heading } from "./Heading";
import { ChatRow } from "./rows";
import { GROUPS, groupOf, newestFirst } from "./status";

const FIRST_DONE = 4;
const MORE_DONE = 20;
const MOST_ASKED = 2000;

export function ProjectsGroup() {
  const { projects, chats } = useSidebar();
  const [folded, fold] = useFolded("projects");
  const ordered = projects.toSorted(
    (one, other) =>
      Number(one.scratch) - Number(other.scratch) || projectLabel(one).localeCompare(projectLabel(other)),
  );
  const unread = chats.filter((chat) => chat.unread && chat.state !== "unreachable").map((chat) => chat.chat);
  const items = (): MenuItem[] => [
    { label: "Add a project", icon: FolderPlus, onSelect: addProject },
    "separator",
    {
      label: "Mark all as read",
      icon: CheckCheck,
      disabled: !unread.length,
      onSelect: () => call("mark_read", { chats: unread }),
    },
    { label: "Archived chats", icon: Archive, onSelect: () => navigate(paths.settings("archive")) },
  ];
  return (
    <section className="side-group" aria-label="Projects">
      <Heading
        name="Projects"
        className="side-title"
        folded={folded}
        onFold={fold}
        rows={chats}
        items={items}
      >
        <IconButton icon={Plus} size="sm" label="Add a project" onClick={addProject} />
      </Heading>
      {!folded &&
        ordered.map((project) => (
          <ProjectRows
            key={project.project}
            project={project}
            live={chats.filter((chat) => chat.project === project.project)}
          />
        ))}
      {!folded && !projects.length && (
        <button type="button" className="side-empty" onClick={addProject}>
          <strong>Open a project</strong>Pick a folder or clone a repository, and start a chat in it.
        </button>
      )}
    </section>
  );
}

function ProjectRows({ project, live }: { project: Project; live: Chat[] }) {
  const [folded, fold] = useFolded(project.project);
  const Icon = project.scratch ? NotebookPen : Folder;
  return (
    <section className="side-project" aria-label={projectLabel(project)}>
      <Heading
        name={project.name}
        note={project.machine}
        leading={
          project.offline ? (
            <CloudOff size={14} role="img" aria-label="Offline" />
          ) : (
            <Icon size={14} aria-hidden />
          )
        }
        folded={folded}
        onFold={fold}
        rows={live}
        items={() => projectMenu(project)}
      >
        <IconButton
          icon={SquarePen}
          size="sm"
          className="side-quiet"
          label={`New chat in ${projectLabel(project)}`}
          onClick={() => navigate(paths.newChat(project.project))}
        />
      </Heading>
      {!folded && <Chats project={project} live={live} />}
    </section>
  );
}

/** The watch brings a project's latest chats; older ones are asked for when the list grows that far. */
function Chats({ project, live }: { project: Project; live: Chat[] }) {
  const { partial } = useSidebar();
  const [limit, setLimit] = useState(FIRST_DONE);
  const reach = Math.min(MOST_ASKED, limit + live.filter((chat) => groupOf(chat) !== "Done").length);
  const beyond = limit > FIRST_DONE && project.chats > live.length && !project.offline;
  const older = useCall("fleet", beyond ? { project: project.project, limit: reach } : null, {
    refreshOn: ["projects", "unlisted"],
    keep: true,
  });
  const known = new Set(live.map((chat) => chat.chat));
  const all = [...live, ...(older.data?.chats ?? []).filter((chat) => !known.has(chat.chat) && !chat.parent)];
  const groups = GROUPS.map((name) => {
    // A working chat changes all the time, and would keep changing places.
    const order =
      name === "Working" ? (one: Chat, other: Chat) => other.created.localeCompare(one.created) : newestFirst;
    const chats = all.filter((chat) => groupOf(chat) === name).sort(order);
    const last = Math.max(limit, chats.findLastIndex((chat) => chat.unread) + 1);
    return { name, chats: name === "Done" ? chats.slice(0, last) : chats };
  }).filter(({ chats }) => chats.length);
  const shown = groups.reduce((count, { chats }) => count + chats.length, 0);
  const allDone = groups.every(({ name }) => name === "Done");
  return (
    <>
      {groups.map(({ name, chats }) => (
        <div key={name}>
          {!allDone && <p className="side-label">{name}</p>}
          <ul aria-label={name}>
            {chats.map((chat) => (
              <ChatRow key={chat.chat} chat={chat} />
            ))}
          </ul>
        </div>
      ))}
      {!shown && !partial && <p className="side-note">No chats yet.</p>}
      {older.error && <p className="side-note">{older.error.message}</p>}
      <div className="side-more">
        {(project.offline ? live.length : project.chats) > shown && reach < MOST_ASKED && (
          <button type="button" onClick={() => setLimit(Math.max(limit, shown) + MORE_DONE)}>
            Show more
          </button>
        )}
        {limit > FIRST_DONE && (
          <button type="button" onClick={() => setLimit(FIRST_DONE)}>
            Show less
          </button>
        )}
      </div>
    </>
  );
}
