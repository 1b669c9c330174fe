/** Settings › Plugins. */

import { AppWindow, FolderInput, Info, Package, Plus, Trash2 } from "lucide-react";
import { call, useCall } from "../api";
import {
  attempt,
  Badge,
  Button,
  Card,
  confirm,
  Dialog,
  Empty,
  Group,
  Loaded,
  MoreMenu,
  openDialog,
  Row,
  SettingsPage,
  Switch,
} from "../kit";
import { Contents, InstallPlugin, type Plugin } from "./InstallPlugin";

const install = () => openDialog((close) => <InstallPlugin close={close} />);

export function PluginsPage() {
  const answer = useCall("plugins", {}, { refreshOn: ["plugins"] });
  const rows = (plugins: Plugin[], builtIn: boolean) =>
    plugins
      .filter((plugin) => (plugin.state === "built_in") === builtIn)
      .map((plugin) => <PluginRow key={plugin.name} plugin={plugin} />);
  return (
    <SettingsPage
      title="Plugins"
      description="Folders that bundle skills and connectors. They apply in every project."
    >
      <Loaded answer={answer}>
        {({ plugins }) => (
          <>
            <Group
              title="Installed"
              actions={
                <Button icon={Plus} onClick={install}>
                  Install plugin
                </Button>
              }
            >
              <Card>
                {plugins.some((plugin) => plugin.state !== "built_in") ? (
                  rows(plugins, false)
                ) : (
                  <Empty icon={Package} title="No plugins yet">
                    Pick a folder that has a plugin.json. Lookout keeps a copy of it.
                  </Empty>
                )}
              </Card>
            </Group>
            <Group title="Built in">
              <Card>{rows(plugins, true)}</Card>
            </Group>
          </>
        )}
      </Loaded>
    </SettingsPage>
  );
}

function PluginRow({ plugin }: { plugin: Plugin }) {
  const { name, displayName, state } = plugin;
  const here = state === "installed";
  async function uninstall() {
    const body = "Its skills, its connectors and their keys go. The folder that you installed it from stays.";
    if (await confirm({ title: `Uninstall ${displayName}?`, body, action: "Uninstall", danger: true })) {
      await call("uninstall_plugin", { name });
    }
  }
  const details = () =>
    openDialog((close) => (
      <Dialog title={`${displayName} ${plugin.version}`} description={plugin.description} onClose={close}>
        <Contents plugin={plugin} />
      </Dialog>
    ));
  const trouble = state === "missing" ? "This machine has no copy of it." : plugin.error;
  return (
    <Row
      icon={state === "built_in" ? AppWindow : Package}
      title={
        <>
          {displayName}
          {plugin.version && <Badge>{plugin.version}</Badge>}
          {state === "missing" && <Badge tone="warning">Copy missing</Badge>}
          {state === "broken" && <Badge tone="danger">Can't be read</Badge>}
        </>
      }
      description={trouble ? `${trouble} Install it here from its folder.` : plugin.description}
    >
      <Switch checked={plugin.on} onChange={(on) => attempt(call("set_plugin", { name, on }))} />
      {state !== "built_in" && (
        <MoreMenu
          of={displayName}
          items={[
            here && { label: "Details", icon: Info, onSelect: details },
            {
              label: here ? "Update from a folder" : "Install from a folder",
              icon: FolderInput,
              onSelect: install,
            },
            { label: "Uninstall", icon: Trash2, danger: true, onSelect: uninstall },
          ]}
        />
      )}
    </Row>
  );
}
