import {
  Archive,
  ArrowDown,
  ArrowUp,
  BotMessageSquare,
  CheckCheck,
  ListPlus,
  Pencil,
  Plus,
  Server,
  Trash2,
} from "lucide-react";
import { memo, useState } from "react";
import { type Agent, call, type Section, useSidebar } from "../api";
import { attempt, IconButton, Menu, type MenuItem, useStore } from "../kit";
import { newAgentOn } from "../machines/menus";
import { importItem } from "../moves/menus";
import { SHORTCUTS } from "../shell/shortcuts";
import { useControls } from "../teams/controls";
import { activityItem, pauseAllItem } from "../teams/menus";
import { WorkRows } from "../teams/sidebar";
import { deleteSection, markAgentsRead, newAgent, newSection, renameSection } from "./actions";
import { arrange, FIRST_AGENTS, inView, showArchived, useFolded } from "./arrangement";
import { dragged, useDrop } from "./dragging";
import { Heading } from "./Heading";
import { AgentFace, AgentRow } from "./rows";

export function AgentsGroup() {
  const { agents, sections } = useSidebar();
  const { pinned, loose, filed, archived } = arrange(agents, sections);
  const [folded, fold] = useFolded("agents");
  const withArchived = useStore(showArchived);
  const active = agents.filter((agent) => !agent.archived);
  const drop = useDrop({ agent: (agent) => call("configure_agent", { agent, section: null }) });
  const controls = useControls().data;
  const places = newAgentOn();
  const items = (): MenuItem[] => [
    { label: "New agent", icon: BotMessageSquare, keys: SHORTCUTS.newAgent.keys, onSelect: () => newAgent() },
    places.length > 0 && { label: "New agent on", icon: Server, items: places },
    importItem,
    { label: "New section", icon: ListPlus, onSelect: () => newSection() },
    "separator",
    activityItem,
    controls && pauseAllItem(Boolean(controls.allPaused)),
    "separator",
    {
      label: "Mark all as read",
      icon: CheckCheck,
      disabled: !active.some((agent) => agent.unread),
      onSelect: () => markAgentsRead(active),
    },
    {
      label: "Show archived",
      icon: Archive,
      checked: withArchived,
      onSelect: () => showArchived.set(!withArchived),
    },
  ];
  return (
    <section className="side-group" aria-label="Agents">
      <Heading
        name="Agents"
        className="side-title"
        folded={folded}
        onFold={fold}
        rows={active}
        items={items}
        {...drop}
      >
        {places.length ? (
          <Menu items={[{ heading: "New agent on" }, ...places]} align="start">
            <IconButton icon={Plus} size="sm" label="New agent" />
          </Menu>
        ) : (
          <IconButton
            icon={Plus}
            size="sm"
            label="New agent"
            keys={SHORTCUTS.newAgent.keys}
            onClick={() => attempt(newAgent())}
          />
        )}
      </Heading>
      {pinned.length > 0 && (
        <ul className="pins" aria-label="Pinned">
          {pinned.map((agent) => (
            <AgentFace key={agent.agent} agent={agent} pin {...dragged("agent", agent.agent)} />
          ))}
        </ul>
      )}
      {!folded && (
        <>
          <Rows agents={loose} section={null} />
          {!active.length && (
            <button type="button" className="side-empty" onClick={() => attempt(newAgent())}>
              <strong>Make an agent</strong>A named helper that lasts, with its own folder and instructions.
            </button>
          )}
          {filed.map((each, at) => (
            <SectionRows
              key={each.section.section}
              {...each}
              order={filed.map(({ section }) => section.section)}
              at={at}
            />
          ))}
          {withArchived && <Archived agents={archived} />}
        </>
      )}
    </section>
  );
}

function Rows({ agents, section }: { agents: Agent[]; section: string | null }) {
  const [most, setMost] = useState(FIRST_AGENTS);
  const shown = inView(agents, most);
  return (
    agents.length > 0 && (
      <>
        <ul>
          {shown.map((agent, at) => (
            <MovableRow key={agent.agent} agent={agent} next={shown[at + 1]} section={section} />
          ))}
        </ul>
        {shown.length < agents.length && (
          <div className="side-more">
            <button type="button" onClick={() => setMost(most + FIRST_AGENTS)}>
              Show more of {agents.length.toLocaleString()}
            </button>
          </div>
        )}
      </>
    )
  );
}

interface MovableProps {
  agent: Agent;
  next?: Agent;
  section: string | null;
}

const MovableRow = memo(function MovableRow({ agent, next, section }: MovableProps) {
  const drop = useDrop({
    agent: (moved, lower) =>
      call("configure_agent", { agent: moved, section, before: (lower ? next : agent)?.agent ?? null }),
  });
  return (
    <>
      <AgentRow agent={agent} {...dragged("agent", agent.agent)} {...drop} />
      <WorkRows agent={agent} />
    </>
  );
});

interface SectionProps {
  section: Section;
  agents: Agent[];
  /** Every section's id, and this one's place among them. */
  order: string[];
  at: number;
}

function SectionRows({ section, agents, order, at }: SectionProps) {
  const id = section.section;
  const { partial } = useSidebar();
  const [folded, fold] = useFolded(id);
  const put = (moved: string, place: number) =>
    call("configure_section", { section: moved, before: order[place] ?? null });
  const drop = useDrop({
    agent: (agent) => call("configure_agent", { agent, section: id }),
    section: (moved, lower) => put(moved, lower ? at + 1 : at),
  });
  const items = (): MenuItem[] => [
    { label: "New agent here", icon: BotMessageSquare, onSelect: () => newAgent({ section: id }) },
    newAgentOn().length > 0 && { label: "New agent on", icon: Server, items: newAgentOn({ section: id }) },
    { label: "Rename", icon: Pencil, onSelect: () => renameSection(section) },
    at > 0 && { label: "Move up", icon: ArrowUp, onSelect: () => put(id, at - 1) },
    at < order.length - 1 && { label: "Move down", icon: ArrowDown, onSelect: () => put(id, at + 2) },
    "separator",
    { label: "Delete section", icon: Trash2, danger: true, onSelect: () => deleteSection(section) },
  ];
  return (
    <section className="side-section" aria-label={section.name} {...drop}>
      <Heading
        name={section.name}
        folded={folded}
        onFold={fold}
        rows={agents}
        items={items}
        {...dragged("section", id)}
      />
      {!folded && <Rows agents={agents} section={id} />}
      {!folded && !partial && !agents.length && (
        <p className="side-note">Empty. Use Move to in an agent's menu.</p>
      )}
    </section>
  );
}

function Archived({ agents }: { agents: Agent[] }) {
  return (
    <section className="side-section" aria-label="Archived">
      <p className="side-label">Archived</p>
      <ul>
        {agents.map((agent) => (
          <AgentRow key={agent.agent} agent={agent} />
        ))}
      </ul>
      {!agents.length && <p className="side-note">No archived agents.</p>}
    </section>
  );
}
