import { SquarePen } from "lucide-react";
import { call, useSidebar } from "../api";
import { attempt, Button, Card, CopyButton, Group, Row, SavedInput, SettingsPage } from "../kit";
import { Offline } from "../machines/Offline";
import { projectLabel, useScreenOn } from "../machines/place";
import { Missing, navigate, paths, TopBar } from "../shell";
import { removeProject } from "./menu";
import { DEFAULT_ROWS, PROJECT_GROUPS } from "./rows";

export function ProjectScreen({ id }: { id: string }) {
  const project = useSidebar().projects.find((each) => each.project === id);
  useScreenOn(project?.machine);
  if (!project) return <Missing what="project" />;
  if (project.offline && project.machine) {
    return (
      <>
        <TopBar>
          <h1 className="truncate">{projectLabel(project)}</h1>
        </TopBar>
        <Offline machine={project.machine}>This project's settings show again once it is back.</Offline>
      </>
    );
  }
  const newChat = (
    <Button variant="ghost" icon={SquarePen} onClick={() => navigate(paths.newChat(id))}>
      New chat
    </Button>
  );
  return (
    <>
      <TopBar actions={newChat}>
        <h1 className="truncate">{projectLabel(project)}</h1>
      </TopBar>
      <SettingsPage title="Project settings">
        <Card>
          {!project.scratch && (
            <Row title="Name">
              <SavedInput
                value={project.name}
                onSave={(name) => attempt(call("configure_project", { project: id, name }))}
              />
            </Row>
          )}
          <Row title={project.repository ? "Repository" : "Folder"} description={project.folder}>
            <CopyButton text={project.folder} label="Copy path" />
          </Row>
        </Card>
        <Group
          title="New chats"
          description="What each new chat here starts with. Chats that exist keep their own."
        >
          <Card>
            {Object.entries(DEFAULT_ROWS).map(([name, Part]) => (
              <Part key={name} project={project} />
            ))}
          </Card>
        </Group>
        {Object.entries(PROJECT_GROUPS).map(([name, Part]) => (
          <Part key={name} project={project} />
        ))}
        <Card>
          <Row title="Remove this project" description="Its chats are deleted. Its folder stays.">
            <Button onClick={() => attempt(removeProject(project))}>Remove project</Button>
          </Row>
        </Card>
      </SettingsPage>
    </>
  );
}
