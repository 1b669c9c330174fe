/** The sidebar dragged narrow: each agent is its avatar, and each project a letter that opens its chats. */

import { PanelLeftOpen, Plus, Search, Settings } from "lucide-react";
import { type Chat, type Project, useSidebar } from "../api";
import { attempt, IconButton, Menu, type MenuItem, Tooltip } from "../kit";
import { projectLabel } from "../machines/place";
import { projectMenu } from "../projects/menu";
import { openPalette } from "../search/Palette";
import { setRail } from "../shell/room";
import { navigate, paths } from "../shell/routes";
import { SHORTCUTS } from "../shell/shortcuts";
import { newAgent } from "./actions";
import { arrange, FIRST_AGENTS, inView } from "./arrangement";
import { AgentFace } from "./rows";
import { moveFocus } from "./Sidebar";
import { GROUPS, groupOf, needsYou, newestFirst } from "./status";

const MOST_IN_A_GROUP = 6;

export function Rail() {
  const { agents, sections, projects, chats } = useSidebar();
  const { loose, filed } = arrange(agents, sections);
  const lists = [
    { name: "Agents", agents: loose },
    ...filed.map(({ section, agents }) => ({ name: section.name, agents })),
  ];
  return (
    <nav className="sidebar rail" aria-label="Sidebar" onKeyDown={moveFocus}>
      <div className="side-top">
        <IconButton icon={Search} label="Search" keys={SHORTCUTS.search.keys} onClick={openPalette} />
      </div>
      <div className="side-scroll">
        {lists
          .filter((list) => list.agents.length)
          .map((list) => (
            <ul key={list.agents[0]?.agent} aria-label={list.name}>
              {inView(list.agents, FIRST_AGENTS).map((agent) => (
                <AgentFace key={agent.agent} agent={agent} />
              ))}
            </ul>
          ))}
        <IconButton
          icon={Plus}
          label="New agent"
          keys={SHORTCUTS.newAgent.keys}
          onClick={() => attempt(newAgent())}
        />
        <ul aria-label="Projects">
          {projects.map((project) => (
            <ProjectTile
              key={project.project}
              project={project}
              chats={chats.filter((chat) => chat.project === project.project)}
            />
          ))}
        </ul>
      </div>
      <div className="side-foot">
        <IconButton
          icon={Settings}
          label="Settings"
          keys={SHORTCUTS.settings.keys}
          onClick={() => navigate(paths.settings())}
        />
        <IconButton
          icon={PanelLeftOpen}
          label="Widen the sidebar"
          keys={SHORTCUTS.sidebar.keys}
          onClick={() => setRail(false)}
        />
      </div>
    </nav>
  );
}

function ProjectTile({ project, chats }: { project: Project; chats: Chat[] }) {
  const urgent = chats.some(needsYou);
  const mark = urgent ? "needs you" : chats.some((chat) => chat.unread) && "unread";
  const items = (): MenuItem[] => [
    ...GROUPS.flatMap((heading): MenuItem[] => {
      const within = chats.filter((chat) => groupOf(chat) === heading).sort(newestFirst);
      const open = ({ chat, title, unread }: Chat) => ({
        label: title,
        hint: unread ? "Unread" : undefined,
        onSelect: () => navigate(paths.chat(chat)),
      });
      return within.length ? [{ heading }, ...within.slice(0, MOST_IN_A_GROUP).map(open)] : [];
    }),
    "separator",
    ...projectMenu(project),
  ];
  return (
    <Tooltip label={projectLabel(project)} side="right">
      <li className="face" data-offline={project.offline || undefined} data-needs-you={urgent || undefined}>
        <Menu items={items} side="right" align="start">
          <button type="button" aria-label={mark ? `${project.name}, ${mark}` : project.name}>
            <span className="project-letter">{[...project.name][0]}</span>
            {mark && <span className="unread" />}
          </button>
        </Menu>
      </li>
    </Tooltip>
  );
}
