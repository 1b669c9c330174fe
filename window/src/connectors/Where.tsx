/** Which projects and agents one of your connectors runs for. */

import { Bot, Folder } from "lucide-react";
import { call, useSidebar } from "../api";
import type { ConnectorDetail } from "../api/operations.gen";
import { attempt, Card, Group, Row, Select, Switch } from "../kit";
import { projectsOn } from "../machines/place";
import { useMachineOf } from "./machine";
import { about, type Owner } from "./reading";

const PLACES = [
  { value: "everywhere", label: "Everywhere" },
  { value: "chosen", label: "Chosen projects and agents" },
] as const;

export function Where({ connector, owner = {} }: { connector: ConnectorDetail; owner?: Owner }) {
  const sidebar = useSidebar();
  const { everywhere } = connector;
  const projects = projectsOn(useMachineOf(owner), sidebar.projects);
  const place = (changes: object) =>
    attempt(call("place_connector", { ...about(connector, owner), everywhere, ...changes }));
  const choice = (list: "projects" | "agents", id: string, name: string) => (
    <Row key={id} icon={list === "agents" ? Bot : Folder} title={name}>
      <Switch
        checked={connector[list].includes(id)}
        onChange={(on) =>
          place({ [list]: on ? [...connector[list], id] : connector[list].filter((each) => each !== id) })
        }
      />
    </Row>
  );
  return (
    <Group title="Where">
      <Card>
        <Row title="It runs" description={!everywhere && "Anywhere else it shows Not here."}>
          <Select
            value={everywhere ? "everywhere" : "chosen"}
            options={PLACES}
            onChange={(to) => place({ everywhere: to === "everywhere" })}
          />
        </Row>
        {!everywhere && projects.map(({ project, name }) => choice("projects", project, name))}
        {!everywhere &&
          sidebar.agents
            .filter((each) => !each.archived)
            .map(({ agent, name }) => choice("agents", agent, name))}
      </Card>
    </Group>
  );
}
