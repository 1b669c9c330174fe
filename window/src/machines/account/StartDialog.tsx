/** Starts a control plane here, or makes one on the user's own NATS. */

import { useState } from "react";
import { call, useAction } from "../../api";
import { Dialog, Field, Input, Select } from "../../kit";
import { NO_OWN_NATS, OwnNatsFields } from "./OwnNats";

const PLACES = [
  { value: "here", label: "On this machine" },
  { value: "own", label: "On a NATS of my own" },
] as const;
const REPLICAS = ["1", "3", "5"].map((value) => ({ value, label: value }));

const listed = (text: string) => text.split(/[\s,]+/).filter(Boolean);

export function StartDialog({ close }: { close(): void }) {
  const [place, setPlace] = useState<"here" | "own">("here");
  const [listen, setListen] = useState("0.0.0.0:7464");
  const [advertise, setAdvertise] = useState("");
  const [nats, setNats] = useState("");
  const [replicas, setReplicas] = useState("1");
  const [own, setOwn] = useState(NO_OWN_NATS);
  const start = useAction(async () => {
    await call(
      "start_plane",
      place === "here"
        ? { listen, advertise: listed(advertise) }
        : { nats: listed(nats), replicas: Number(replicas), ...own },
    );
    close();
  });
  return (
    <Dialog
      title="Start a control plane"
      description="Choose a machine that is always on: while the plane is away, your machines can't reach each other."
      action="Start"
      submit={start}
      disabled={!(place === "here" ? listen : nats).trim()}
      onClose={close}
    >
      <Field label="Where">
        <Select value={place} options={PLACES} onChange={setPlace} />
      </Field>
      {place === "here" ? (
        <>
          <Field
            label="Listen on"
            hint="Your other machines must be able to reach this port. It takes TLS only."
          >
            <Input autoFocus value={listen} onChange={(event) => setListen(event.target.value)} />
          </Field>
          <Field label="Address for other machines" hint="Left empty, they try this machine's own addresses.">
            <Input
              placeholder="vps.example.org"
              value={advertise}
              onChange={(event) => setAdvertise(event.target.value)}
            />
          </Field>
        </>
      ) : (
        <>
          <Field label="Servers" hint="One URL or more. JetStream must be on.">
            <Input
              placeholder="tls://nats.example.org:4222"
              value={nats}
              onChange={(event) => setNats(event.target.value)}
            />
          </Field>
          <Field label="Replicas" hint="How many of its servers keep each record.">
            <Select value={replicas} options={REPLICAS} onChange={setReplicas} />
          </Field>
          <OwnNatsFields value={own} onChange={setOwn} />
        </>
      )}
    </Dialog>
  );
}
