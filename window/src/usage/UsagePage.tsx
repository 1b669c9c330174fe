import { call, useCall } from "../api";
import { attempt, Button, Card, Group, Loaded, Row, Select, SettingsPage } from "../kit";
import { History } from "./History";
import { Plans } from "./Plans";

export function UsagePage() {
  return (
    <SettingsPage title="Usage" description="What your plans have left, and where it went.">
      <Plans />
      <History />
      <Days />
    </SettingsPage>
  );
}

function Days() {
  const answer = useCall("time_zone", {}, { refreshOn: ["zone"] });
  const here = Intl.DateTimeFormat().resolvedOptions().timeZone;
  const choose = (zone: string) => attempt(call("set_time_zone", { zone: zone || null }).then(answer.reload));
  return (
    <Group title="Days">
      <Card>
        <Loaded answer={answer} rows={1}>
          {({ zone, machineZone, chosen }) => (
            <>
              <Row title="Time zone" description="A day's usage and limits begin at its midnight.">
                <Select
                  value={chosen ? zone : ""}
                  options={[
                    { value: "", label: `This machine's (${machineZone})` },
                    ...[...new Set([...Intl.supportedValuesOf("timeZone"), zone])].map((value) => ({
                      value,
                      label: value.replaceAll("_", " "),
                    })),
                  ]}
                  onChange={choose}
                />
              </Row>
              {here !== zone && (
                <Row title={`This device is in ${here.replaceAll("_", " ")}`}>
                  <Button onClick={() => choose(here)}>Use it</Button>
                </Row>
              )}
            </>
          )}
        </Loaded>
      </Card>
    </Group>
  );
}
