/** The control plane: starting or joining one, and then its state. */

import { Network, Plug, Power } from "lucide-react";
import { call, useAction } from "../../api";
import { count } from "../../chats/words";
import {
  askForText,
  attempt,
  Badge,
  Button,
  Card,
  confirm,
  openDialog,
  problemOf,
  Refusal,
  Row,
} from "../../kit";
import { joinPlane } from "./JoinDialog";
import type { Plane } from "./plane";
import { StartDialog } from "./StartDialog";

export function PlaneCard({ plane }: { plane: Plane }) {
  if (!plane.members.length) return <Alone waiting={plane.waiting} />;
  const { state, addresses, via, ownNats, replicas, server } = plane;
  const runner = plane.members.find((member) => member.runsThePlane)?.name;
  const title = (
    <>
      {ownNats ? `Your own NATS, with ${count(replicas, "replica")}` : `On ${runner}`}
      {state === "connected" ? (
        <Badge tone="success">Connected</Badge>
      ) : (
        <Badge tone="warning">Not connected</Badge>
      )}
    </>
  );
  return (
    <Card>
      <Row icon={Network} title={title} description={via ? `Through ${via}` : addresses.join(", ")}>
        {via ? (
          <Button onClick={() => attempt(call("reach_plane", { via: null }))}>Use its own address</Button>
        ) : (
          state !== "connected" && !server && <Button onClick={changeAddress}>Try another address</Button>
        )}
      </Row>
      {server && <Serving server={server} />}
      <Row
        title="Leave the account"
        description="This machine keeps its own agents and chats, and stands alone."
      >
        <Button onClick={() => attempt(leave)}>Leave</Button>
      </Row>
    </Card>
  );
}

function Alone({ waiting }: Pick<Plane, "waiting">) {
  return (
    <Card>
      {!waiting && (
        <Row
          icon={Power}
          title="Start a control plane"
          description="On a machine that is always on. The others then join it."
          onClick={() => openDialog((close) => <StartDialog close={close} />)}
        />
      )}
      <Row
        icon={Plug}
        title={waiting ? "Waiting for your approval" : "Join a control plane"}
        description={
          waiting ? `Its number is ${waiting.number}.` : "With a line from one of your other machines."
        }
        onClick={joinPlane}
      />
    </Card>
  );
}

function Serving({ server }: { server: NonNullable<Plane["server"]> }) {
  const running = server.state === "running";
  const turn = useAction(async () => {
    const body =
      "Each machine goes on with its own work, but they can't reach each other until it is started again.";
    if (!running) await call("start_plane", {});
    else if (await confirm({ title: "Stop the control plane?", body, action: "Stop", danger: true })) {
      await call("stop_plane", {});
    }
  });
  return (
    <>
      <Row
        title="Server"
        description={
          running ? `nats-server ${server.version} listens on ${server.listen}.` : "It isn't running."
        }
      >
        <Button busy={turn.busy} onClick={turn.run}>
          {running ? "Stop" : "Start"}
        </Button>
      </Row>
      <Refusal error={turn.error} />
    </>
  );
}

const changeAddress = () =>
  askForText({
    title: "Reach the plane at another address",
    description: "Such as its new one, or a tunnel's.",
    label: "Address",
    action: "Connect",
    save: (via) => call("reach_plane", { via }),
  });

async function leave() {
  const body = "The recovery key changes, here and on your other machines.";
  if (!(await confirm({ title: "Leave the account?", body, action: "Leave", danger: true }))) return;
  try {
    await call("leave_plane", {});
  } catch (error) {
    const { code, message } = problemOf(error);
    const cost =
      code === "runs_the_plane"
        ? "Leaving deletes the plane, and each of them is then on its own."
        : "The others keep their key, and list this machine until you remove it there.";
    if (
      await confirm({
        title: "Leave anyway?",
        body: `${message} ${cost}`,
        action: "Leave anyway",
        danger: true,
      })
    ) {
      await call("leave_plane", { force: true });
    }
  }
}
