import { KeyRound, Plus } from "lucide-react";
import { call, useCall } from "../../api";
import {
  attempt,
  Button,
  Callout,
  Card,
  Group,
  Loaded,
  openDialog,
  Row,
  SettingsPage,
  Words,
} from "../../kit";
import { AddDialog } from "./AddDialog";
import { MachineCard } from "./MachineCard";
import { PlaneCard } from "./PlaneCard";
import { usePlane } from "./plane";
import { showRecoveryKey } from "./RecoveryDialog";
import { Request } from "./Request";

export function MachinesPage() {
  const answer = usePlane();
  const machines = useCall("machines", {}, { refreshOn: ["link", "machines"] });
  const plane = answer.data;
  const add = plane?.state === "connected" && (
    <Button icon={Plus} onClick={() => openDialog((close) => <AddDialog close={close} />)}>
      Add a machine
    </Button>
  );
  return (
    <SettingsPage
      title="Machines"
      description="Laptops and servers in one account. Any window shows the agents and chats of them all."
    >
      {plane?.problem && (
        <Callout
          tone="warning"
          action={
            !plane.members.length && (
              <Button size="sm" onClick={() => attempt(call("leave_plane", {}))}>
                Dismiss
              </Button>
            )
          }
        >
          <Words text={`${plane.problem.message} ${plane.problem.next}`} />
        </Callout>
      )}
      {plane?.requests.map((request) => (
        <Request key={request.request} request={request} />
      ))}
      <Group title="Your machines" actions={add}>
        <Loaded answer={machines}>
          {({ machines }) =>
            machines.map((machine) => (
              <MachineCard
                key={machine.machine}
                machine={machine}
                member={plane?.members.find((member) => member.machine === machine.machine)}
              />
            ))
          }
        </Loaded>
      </Group>
      <Group
        title="Control plane"
        description="Where your machines meet. It can't read what they send or store."
      >
        <Loaded answer={answer} rows={2}>
          {(plane) => <PlaneCard plane={plane} />}
        </Loaded>
      </Group>
      <Group title="Account">
        <Card>
          <Row
            icon={KeyRound}
            title="Recovery key"
            description="Opens your exported agents when no machine of yours is left. It changes when one is removed."
          >
            <Button onClick={showRecoveryKey}>Show</Button>
          </Row>
        </Card>
      </Group>
    </SettingsPage>
  );
}
