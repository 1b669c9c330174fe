/** Joins this machine to the user's others. */

import { useEffect, useState } from "react";
import { call, useAction } from "../../api";
import {
  attempt,
  Button,
  Dialog,
  Field,
  Fold,
  Input,
  openDialog,
  Spinner,
  Textarea,
  toast,
  Words,
} from "../../kit";
import { NO_OWN_NATS, OwnNatsFields } from "./OwnNats";
import { usePlane } from "./plane";

export const joinPlane = () => openDialog((close) => <JoinDialog close={close} />);

/** The name that a pasted line gives. */
function nameIn(line: string): string | null {
  const found = /\s--name\s+(?:'([^']+)'|(\S+))/.exec(line);
  return found?.[1] ?? found?.[2] ?? null;
}

function JoinDialog({ close }: { close(): void }) {
  const plane = usePlane().data;
  const [code, setCode] = useState("");
  const [name, setName] = useState("");
  const [via, setVia] = useState("");
  const [own, setOwn] = useState(NO_OWN_NATS);
  const [asked, setAsked] = useState(false);
  const join = useAction(async () => {
    await call("join_plane", {
      code,
      name: name.trim() || nameIn(code),
      via: via.trim() || null,
      agentsHost: true,
      ...own,
    });
    setAsked(true);
  });
  const joinedAs = plane?.members.length ? plane.name : null;
  useEffect(() => {
    if (!joinedAs) return;
    toast(`${joinedAs} has joined your machines`, { detail: "It shares their recovery key from now on." });
    close();
  }, [joinedAs, close]);

  const withdraw = (
    <Button variant="ghost" onClick={() => attempt(call("leave_plane", {}))}>
      Withdraw
    </Button>
  );
  const problem = asked && !join.busy && !plane?.waiting ? plane?.problem : null;
  return (
    <Dialog
      title="Join a control plane"
      description="This machine keeps its agents, chats and secrets."
      action="Join"
      submit={{ ...join, error: join.error ?? problem }}
      disabled={!code.trim()}
      aside={plane?.waiting && withdraw}
      footer={plane?.waiting && <Button onClick={close}>Done</Button>}
      onClose={close}
    >
      {plane?.waiting ? (
        <Waiting number={plane.waiting.number} />
      ) : (
        <>
          <Field
            label="Line or code"
            hint={
              <Words text="On one of your other machines: Settings › Machines › Add a machine, or `lookout machines add`." />
            }
          >
            <Textarea
              autoFocus
              rows={3}
              spellCheck={false}
              value={code}
              onChange={(event) => setCode(event.target.value)}
            />
          </Field>
          <Field label="This machine's name">
            <Input
              maxLength={60}
              placeholder={nameIn(code) ?? plane?.name}
              value={name}
              onChange={(event) => setName(event.target.value)}
            />
          </Field>
          <Fold title="Through a tunnel, or on a NATS of your own">
            <Field label="Address" hint="In place of the one in the code.">
              <Input placeholder="host:port" value={via} onChange={(event) => setVia(event.target.value)} />
            </Field>
            <OwnNatsFields value={own} onChange={setOwn} />
          </Fold>
        </>
      )}
    </Dialog>
  );
}

function Waiting({ number }: { number: string }) {
  return (
    <div className="join-request">
      <p className="join-number">{number}</p>
      <p className="muted">
        Approve it in Settings › Machines on one of your others, which shows the same number.
      </p>
      <p className="inline join-waiting" role="status">
        <Spinner size={14} />
        Waiting for your approval
      </p>
    </div>
  );
}
