/** The sandbox's switches, for an agent or a project. */

import type { RowProps } from "../agents/profile/props";
import { call, type Project, useAction, useCall } from "../api";
import { Card, Group, Loaded, Refusal, Row, Switch } from "../kit";

type Owner = { agent: string } | { project: string };

const useSandbox = (owner: Owner) => useCall("sandbox", owner, { refreshOn: ["sandbox"] });

export function SandboxValue({ agent: { agent } }: RowProps) {
  const { data } = useSandbox({ agent });
  return data && (!data.on ? "Off" : data.network ? "On" : "On · No network");
}

export function AgentSandbox({ agent: { agent } }: RowProps) {
  return <Switches owner={{ agent }} />;
}

export function ProjectSandbox({ project: { project } }: { project: Project }) {
  return (
    <Group title="Sandbox">
      <Switches owner={{ project }} />
    </Group>
  );
}

function Switches({ owner }: { owner: Owner }) {
  const set = useAction((on: boolean, network?: boolean) => call("set_sandbox", { ...owner, on, network }));
  return (
    <Loaded answer={useSandbox(owner)} rows={1}>
      {({ on, network }) => (
        <>
          <Card>
            <Row
              title="Confine commands and files"
              description="They write only in the chat's own folders, and can't see your keys, Lookout's state or other agents."
            >
              <Switch checked={on} onChange={(wanted) => set.run(wanted)} />
            </Row>
            {on && (
              <Row title="Network" description="Off, there are no installs, web pages or browser.">
                <Switch checked={network} onChange={(wanted) => set.run(true, wanted)} />
              </Row>
            )}
          </Card>
          <Refusal error={set.error} />
        </>
      )}
    </Loaded>
  );
}
