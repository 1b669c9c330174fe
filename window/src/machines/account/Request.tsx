/** A machine that asks to join, with the number to compare. */

import { call, useAction } from "../../api";
import { Button, Card, Dialog, Empty, Loaded, Refusal, toast } from "../../kit";
import { type JoinRequest, usePlane } from "./plane";

export function Request({ request, onAnswered }: { request: JoinRequest; onAnswered?(): void }) {
  const { name, number, invitedBy } = request;
  const answer = useAction(async (approve: boolean) => {
    await call("answer_join", { request: request.request, approve });
    toast(approve ? `${name} is approved` : `${name} is turned down`);
    onAnswered?.();
  });
  return (
    <Card padded className="join-request" role="group" aria-label={`${name} asks to join`}>
      <p className="row-title">{name} asks to join</p>
      <p className="join-number">{number}</p>
      <p className="muted">
        Approve only if {name} shows this number. It will be able to do all that you can, on every machine.
        {invitedBy !== "you" && ` Its code was made by ${invitedBy}.`}
      </p>
      <div className="inline">
        <Button onClick={() => answer.run(false)}>Turn down</Button>
        <Button variant="primary" busy={answer.busy} onClick={() => answer.run(true)}>
          Approve
        </Button>
      </div>
      <Refusal error={answer.error} />
    </Card>
  );
}

export function RequestDialog({ request, close }: { request: string; close(): void }) {
  return (
    <Dialog size="sm" title="Add a machine" onClose={close}>
      <Loaded answer={usePlane()}>
        {({ requests }) => {
          const found = requests.find((each) => each.request === request);
          return found ? (
            <Request request={found} onAnswered={close} />
          ) : (
            <Empty title="That request no longer waits">It was answered, or it expired.</Empty>
          );
        }}
      </Loaded>
    </Dialog>
  );
}
