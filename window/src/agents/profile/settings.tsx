/** The profile's small settings. A pick or a switch saves at once. */

import { RotateCcw } from "lucide-react";
import { call, useAction, useSidebar } from "../../api";
import { useChat } from "../../chats/context";
import { count } from "../../chats/words";
import { attempt, Button, Card, Refusal, Row, Switch } from "../../kit";
import { projectsOn } from "../../machines/place";
import { ModelList } from "../../models/ModelPicker";
import { effortName, modelName } from "../../models/models";
import { startOver } from "../../sidebar/actions";
import type { RowProps } from "./props";

export function ModelValue({ agent: { model, effort } }: RowProps) {
  return [model ? modelName(model) : "Default", effort && effortName(effort)].filter(Boolean).join(" · ");
}

export function Model({ agent: { agent, model, effort } }: RowProps) {
  return (
    <ModelList
      model={model}
      effort={effort}
      onChange={(choice) => attempt(call("configure_agent", { agent, ...choice }))}
    />
  );
}

export function ProjectsValue({ agent }: RowProps) {
  const own = useSidebar().projects.filter((each) => agent.projects.includes(each.project));
  return own.map((each) => each.name).join(", ") || "None";
}

export function Projects({ agent }: RowProps) {
  const projects = projectsOn(agent.machine, useSidebar().projects);
  const set = useAction((project: string, on: boolean) => {
    const others = agent.projects.filter((each) => each !== project);
    return call("configure_agent", { agent: agent.agent, projects: on ? [...others, project] : others });
  });
  return (
    <>
      <p className="muted">
        {projects.length
          ? "It works in these folders as well as its own, and reads their rules."
          : `Add a project on ${agent.machine}, and it can work there as well as in its own folder.`}
      </p>
      <Card>
        {projects.map(({ project, name, folder }) => (
          <Row key={project} title={<span title={folder}>{name}</span>}>
            <Switch checked={agent.projects.includes(project)} onChange={(on) => set.run(project, on)} />
          </Row>
        ))}
      </Card>
      <Refusal error={set.error} />
    </>
  );
}

export function ShowWork({ agent: { agent, showWork } }: RowProps) {
  return (
    <Switch
      aria-label="Show work"
      checked={showWork}
      onChange={(on) => attempt(call("configure_agent", { agent, showWork: on }))}
    />
  );
}

export function ConversationValue() {
  const { turn } = useChat();
  return turn ? count(turn, "turn") : "Not started";
}

export function Conversation({ agent }: RowProps) {
  return (
    <>
      <p className="muted">
        {agent.name} keeps one conversation, and summarises the older parts as it grows. Starting over deletes
        it, and keeps the profile and the folder.
      </p>
      <div>
        <Button size="sm" icon={RotateCcw} onClick={() => attempt(startOver(agent))}>
          Start over
        </Button>
      </div>
    </>
  );
}
