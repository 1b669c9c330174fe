/** A connector's tools, under Reads and Changes. In an agent's scope, the switches are that agent's alone. */

import { Bot } from "lucide-react";
import { useState } from "react";
import { type Agent, call, useSidebar } from "../api";
import type { ConnectorDetail, ConnectorTool } from "../api/operations.gen";
import { attempt, Button, Card, Group, IconButton, Input, Menu, matches, Row, Switch } from "../kit";
import { about, type Owner } from "./reading";
import "./connectors.css";

const FEW = 12;
const AT_FIRST = 40;
const KINDS = { reads: "Reads", changes: "Changes" };

export function Tools({ connector, owner = {} }: { connector: ConnectorDetail; owner?: Owner }) {
  const [query, setQuery] = useState("");
  const agents = useSidebar().agents.filter((each) => !each.archived);
  const alone = agents.find((each) => each.agent === owner.agent);
  const tools = connector.tools.filter((tool) =>
    matches(query, `${tool.name} ${tool.title ?? ""} ${tool.description}`),
  );
  const none = connector.toolCount === null ? "Test its connection to see its tools." : "It gave no tools.";
  return (
    <Group
      title="Tools"
      description={
        alone ? `For ${alone.name} alone.` : "Lookout holds back every call of a tool that you turn off."
      }
    >
      {connector.tools.length > FEW && (
        <Input
          type="search"
          aria-label="Find a tool"
          placeholder="Find a tool"
          value={query}
          onChange={(event) => setQuery(event.target.value)}
        />
      )}
      {!tools.length && (
        <Card padded className="muted">
          {connector.tools.length ? "No tool matches." : none}
        </Card>
      )}
      {Object.entries(KINDS).map(([effect, title]) => (
        <Kind
          key={effect}
          {...{ title, connector, owner, agents, alone }}
          tools={tools.filter((each) => each.effect === effect)}
        />
      ))}
    </Group>
  );
}

interface Shared {
  connector: ConnectorDetail;
  owner: Owner;
  agents: Agent[];
  alone?: Agent;
}

function Kind({ title, tools, ...shared }: Shared & { title: string; tools: ConnectorTool[] }) {
  const [all, setAll] = useState(false);
  if (!tools.length) return null;
  return (
    <section className="stack" aria-label={title}>
      <h4 className="connector-kind">{title}</h4>
      <Card className="connector-tools">
        {(all ? tools : tools.slice(0, AT_FIRST)).map((tool) => (
          <ToolRow key={tool.name} tool={tool} {...shared} />
        ))}
      </Card>
      {!all && tools.length > AT_FIRST && (
        <Button onClick={() => setAll(true)}>Show all {tools.length}</Button>
      )}
    </section>
  );
}

function ToolRow({ tool, connector, owner, agents, alone }: Shared & { tool: ConnectorTool }) {
  const name = tool.title ?? tool.name;
  const excepted = (agent: Agent) => tool.exceptions.includes(agent.agent);
  const set = (on: boolean, agent?: Agent) =>
    call("switch_connector_tool", {
      ...about(connector, owner),
      tool: tool.name,
      on,
      forAgent: agent?.agent,
    });
  const other = tool.on ? "Off for" : "On for";
  const names = alone ? [] : agents.filter(excepted).map((agent) => agent.name);
  return (
    <Row
      title={name}
      description={
        <>
          <span className="clamp">{tool.description}</span>
          {names.length > 0 && <strong>{`${other} ${names.join(", ")}`}</strong>}
        </>
      }
    >
      <Switch
        checked={alone && excepted(alone) ? !tool.on : tool.on}
        onChange={(on) => attempt(set(on, alone))}
      />
      {!alone && agents.length > 0 && connector.origin !== "agent" && (
        <Menu
          items={() => [
            { heading: other },
            ...agents.map((agent) => ({
              label: agent.name,
              checked: excepted(agent),
              onSelect: () => set(excepted(agent) ? tool.on : !tool.on, agent),
            })),
          ]}
        >
          <IconButton icon={Bot} size="sm" label={`Exceptions for ${name}`} />
        </Menu>
      )}
    </Row>
  );
}
