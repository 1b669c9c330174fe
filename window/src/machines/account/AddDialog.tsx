/** Makes the line for a new machine, then follows it until that machine is in. */

import { CircleCheck } from "lucide-react";
import { useState } from "react";
import { call, type OutputOf, useAction } from "../../api";
import { Button, Callout, Card, Dialog, Field, Input, moment, Row, Spinner, Switch } from "../../kit";
import { Copyable } from "./Copyable";
import { usePlane } from "./plane";
import { Request } from "./Request";

interface Made extends OutputOf<"install_line"> {
  before: string[];
}

export function AddDialog({ close }: { close(): void }) {
  const [name, setName] = useState("");
  const [agentsHost, setAgentsHost] = useState(true);
  const [approve, setApprove] = useState(false);
  const [made, setMade] = useState<Made | null>(null);
  const make = useAction(async () => {
    const before = (await call("plane", {})).members.map((member) => member.machine);
    setMade({ ...(await call("install_line", { name: name.trim() || null, agentsHost, approve })), before });
  });
  const footer = made && (
    <Button key="done" autoFocus onClick={close}>
      Done
    </Button>
  );
  return (
    <Dialog
      title="Add a machine"
      description="Install Lookout on it, then run one line there."
      footer={footer}
      action="Make the line"
      submit={make}
      onClose={close}
    >
      {made ? (
        <Arrival made={made} />
      ) : (
        <>
          <Field label="Name" hint="Left empty, it keeps its own.">
            <Input
              autoFocus
              maxLength={60}
              placeholder="vps-1"
              value={name}
              onChange={(event) => setName(event.target.value)}
            />
          </Field>
          <Card>
            <Row title="Run agents there" description="Agents can be made on it, or moved to it.">
              <Switch checked={agentsHost} onChange={setAgentsHost} />
            </Row>
            <Row
              title="Approve it now"
              description="Whoever runs the line first gets in, with no number to compare."
            >
              <Switch checked={approve} onChange={setApprove} />
            </Row>
          </Card>
        </>
      )}
    </Dialog>
  );
}

function Arrival({ made }: { made: Made }) {
  const plane = usePlane().data;
  const arrived = plane?.members.find((member) => !made.before.includes(member.machine));
  if (arrived) {
    return (
      <Callout tone="success" icon={CircleCheck}>
        {arrived.name} has joined. Check in its row that it has a model, and can push.
      </Callout>
    );
  }
  return (
    <>
      <Copyable text={made.line} label="Copy the line" />
      <p className="field-hint">It works once, until {moment(made.expires)}.</p>
      {plane?.requests.length ? (
        plane.requests.map((request) => <Request key={request.request} request={request} />)
      ) : (
        <p className="inline join-waiting" role="status">
          <Spinner size={14} />
          Waiting for the machine
        </p>
      )}
    </>
  );
}
