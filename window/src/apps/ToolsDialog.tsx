import { call, useCall } from "../api";
import { attempt, Button, Card, Dialog, Group, Loaded, Row, Switch } from "../kit";

export function ToolsDialog({ id, close }: { id: string; close(): void }) {
  const answer = useCall("apps", {}, { refreshOn: ["apps"] });
  const app = answer.data?.apps.find((each) => each.app === id);
  const isOn = (tool: string) => !app?.toolsOff.includes(tool);
  const turn = (tools: string[], on: boolean) =>
    attempt(call("configure_app", { app: id, [on ? "turnOn" : "turnOff"]: tools }));
  return (
    <Dialog
      title={app ? `Tools for ${app.name}` : "Tools"}
      description="A change holds at once. The app may need a restart to see a tool that you turn on."
      footer={<Button onClick={close}>Done</Button>}
      onClose={close}
    >
      <Loaded answer={answer} rows={6}>
        {({ groups }) =>
          groups.map(({ title, tools }) => {
            const names = tools.map((each) => each.tool);
            const all = names.every(isOn);
            const toggle = (
              <Button variant="ghost" onClick={() => turn(names, !all)}>
                {all ? "Turn all off" : "Turn all on"}
              </Button>
            );
            return (
              <Group key={title} title={title} actions={toggle}>
                <Card>
                  {tools.map(({ tool, line }) => (
                    <Row key={tool} title={tool} description={line}>
                      <Switch checked={isOn(tool)} onChange={(on) => turn([tool], on)} />
                    </Row>
                  ))}
                </Card>
              </Group>
            );
          })
        }
      </Loaded>
    </Dialog>
  );
}
