import { Ellipsis, PanelRight } from "lucide-react";
import { useSidebar } from "../api";
import { Badge, IconButton, Menu } from "../kit";
import { elsewhere } from "../machines/place";
import { modelName } from "../models/models";
import { showPanel, togglePanel, usePanelOpen } from "../panel/state";
import { SHORTCUTS, TopBar } from "../shell";
import { agentMenu, chatMenu } from "../sidebar/menus";
import { Lead } from "../teams/Lead";
import { AgentFace, useOpen } from "./context";
import { topBarBadges } from "./extensions/topBar";

export function ChatBar() {
  const { chat, agent } = useOpen();
  const { projects, agents } = useSidebar();
  const owner =
    projects.find((each) => each.project === chat.project) ??
    agents.find((each) => each.agent === chat.agent && !chat.parent);
  const model = chat.runningOn ?? chat.model;
  const actions = (
    <>
      <Menu items={() => (agent ? agentMenu(agent) : chatMenu(chat))}>
        <IconButton icon={Ellipsis} label="Chat menu" />
      </Menu>
      <IconButton
        icon={PanelRight}
        label="Side panel"
        keys={SHORTCUTS.panel.keys}
        aria-pressed={usePanelOpen()}
        onClick={togglePanel}
      />
    </>
  );
  return (
    <TopBar actions={actions}>
      <Lead />
      {agent ? (
        <h1 className="chat-title">
          <button type="button" className="inline" onClick={() => showPanel()}>
            <AgentFace size={24} />
            <span className="truncate">{agent.name}</span>
          </button>
        </h1>
      ) : (
        <>
          <h1 className="truncate">{chat.title}</h1>
          <span className="chat-facts truncate">
            {[owner?.name, model && modelName(model)].filter(Boolean).join(" · ")}
          </span>
        </>
      )}
      {elsewhere(chat.machine) && <Badge>{chat.machine}</Badge>}
      {chat.archived && <Badge>Archived</Badge>}
      {Object.entries(topBarBadges).map(([name, Extra]) => (
        <Extra key={name} />
      ))}
    </TopBar>
  );
}
