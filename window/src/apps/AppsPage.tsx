import { Blocks, Ellipsis, FolderPlus, Globe, ListChecks, Terminal, Unplug } from "lucide-react";
import { call, type OutputOf, useCall } from "../api";
import {
  attempt,
  Badge,
  Button,
  Card,
  confirm,
  Empty,
  Group,
  IconButton,
  Loaded,
  Menu,
  moment,
  openDialog,
  Row,
  SettingsPage,
} from "../kit";
import { Actions } from "./Actions";
import { Connect } from "./Connect";
import { ToolsDialog } from "./ToolsDialog";
import "./apps.css";

type App = OutputOf<"apps">["apps"][number];

export function AppsPage() {
  return (
    <SettingsPage
      title="App access"
      description="Let another app start, follow and steer chats here, over MCP."
    >
      <Loaded answer={useCall("apps", {}, { refreshOn: ["apps", "devices"] })}>
        {(access) => (
          <>
            <Connect {...access} />
            <Group title="Apps">
              <Card>
                {access.apps.map((app) => (
                  <AppRow
                    key={app.app}
                    app={app}
                    tools={access.groups.flatMap((each) => each.tools).length}
                  />
                ))}
                {!access.apps.length && (
                  <Empty icon={Blocks} title="No apps yet">
                    An app shows here once it has connected.
                  </Empty>
                )}
              </Card>
            </Group>
            <Actions />
          </>
        )}
      </Loaded>
    </SettingsPage>
  );
}

function AppRow({ app, tools }: { app: App; tools: number }) {
  const icon = app.transport === "stdio" ? Terminal : Globe;
  const title = (
    <>
      {app.name}
      {app.revoked && <Badge tone="danger">Revoked</Badge>}
      {app.addsProjects && <Badge>Adds projects</Badge>}
    </>
  );
  if (app.revoked) {
    return (
      <Row icon={icon} title={title} description="Its calls are refused.">
        <Button onClick={() => attempt(call("configure_app", { app: app.app, restore: true }))}>
          Allow again
        </Button>
      </Row>
    );
  }
  const allowed = app.toolsOff.length ? `${tools - app.toolsOff.length} of ${tools} tools` : "Every tool";
  const items = [
    {
      label: "Edit tools",
      icon: ListChecks,
      onSelect: () => openDialog((close) => <ToolsDialog id={app.app} close={close} />),
    },
    {
      label: "Can add projects",
      icon: FolderPlus,
      checked: app.addsProjects,
      onSelect: () => call("configure_app", { app: app.app, addsProjects: !app.addsProjects }),
    },
    { label: "Revoke", icon: Unplug, danger: true, onSelect: () => revoke(app) },
  ];
  return (
    <Row icon={icon} title={title} description={`${allowed} · last used ${moment(app.seen)}`}>
      <Menu items={items}>
        <IconButton icon={Ellipsis} label={`Manage ${app.name}`} />
      </Menu>
    </Row>
  );
}

async function revoke({ app, name }: App) {
  const body = "It is cut off at once, even in the middle of a call. The chats that it started go on.";
  if (await confirm({ title: `Revoke ${name}?`, body, action: "Revoke", danger: true })) {
    await call("revoke_app", { app });
  }
}
