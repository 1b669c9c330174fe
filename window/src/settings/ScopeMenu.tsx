/** Everywhere, one project or one agent. The choice is in the address, so a link can open a page on it. */

import { Bot, ChevronsUpDown, Folder, Globe } from "lucide-react";
import { useSearch } from "wouter";
import { useSidebar } from "../api";
import { Button, Menu } from "../kit";
import { projectLabel } from "../machines/place";
import { navigate } from "../shell/routes";

export interface Scope {
  /** For an operation's input. Empty for Everywhere. */
  owner: { project?: string; agent?: string };
  name: string;
}

/** The address of a Settings page, open on a project or an agent. */
export function scoped(page: string, owner: Scope["owner"]): string {
  const query = new URLSearchParams(Object.entries(owner).filter(([, id]) => id)).toString();
  return `/settings/${page}${query && `?${query}`}`;
}

/** A project or an agent that is gone counts as Everywhere. */
export function useScope(): Scope {
  const query = new URLSearchParams(useSearch());
  const { projects, agents } = useSidebar();
  const project = projects.find((each) => each.project === query.get("project"));
  const agent = agents.find((each) => each.agent === query.get("agent"));
  if (project) return { owner: { project: project.project }, name: projectLabel(project) };
  if (agent) return { owner: { agent: agent.agent }, name: agent.name };
  return { owner: {}, name: "Everywhere" };
}

export function ScopeMenu({ page }: { page: string }) {
  const { owner, name } = useScope();
  const { projects, agents: everyone } = useSidebar();
  const agents = everyone.filter((agent) => !agent.archived);
  const choice = (label: string, to: Scope["owner"]) => ({
    label,
    checked: to.project === owner.project && to.agent === owner.agent,
    onSelect: () => navigate(scoped(page, to), { replace: true }),
  });
  return (
    <Menu
      align="end"
      items={() => [
        choice("Everywhere", {}),
        projects.length > 0 && { heading: "Projects" },
        ...projects.map((each) => choice(projectLabel(each), { project: each.project })),
        agents.length > 0 && { heading: "Agents" },
        ...agents.map(({ name, agent }) => choice(name, { agent })),
      ]}
    >
      <Button icon={owner.project ? Folder : owner.agent ? Bot : Globe} aria-label={`Scope: ${name}`}>
        <span className="truncate">{name}</span>
        <ChevronsUpDown size={14} aria-hidden />
      </Button>
    </Menu>
  );
}
