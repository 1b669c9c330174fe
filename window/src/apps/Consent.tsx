/** The page that an app's sign-in opens. */

import { CornerUpLeft, FolderPlus, ListChecks, ShieldCheck, ShieldQuestion } from "lucide-react";
import { useState } from "react";
import { call, type OutputOf, useAction, useCall } from "../api";
import { Button, Card, Loading, Refusal, Row, Switch } from "../kit";
import { Lobby } from "../shell/Lobby";
import "./apps.css";

export function Consent({ request }: { request: string }) {
  const { data, error } = useCall("app_request", { request });
  if (data) return <Asking request={request} asked={data} />;
  if (error) return <Lobby mood="asleep" title={error.message} lead={error.next} />;
  return <Loading />;
}

function Asking({ request, asked }: { request: string; asked: OutputOf<"app_request"> }) {
  const [addsProjects, setAddsProjects] = useState(asked.known?.addsProjects ?? false);
  const [allowed, setAllowed] = useState<boolean>();
  const answer = useAction(async (allow: boolean) => {
    const { redirect } = await call("answer_app_request", { request, allow, addsProjects });
    setAllowed(allow);
    location.assign(redirect);
  });
  // An app's own scheme opens the app, and leaves this page where it is.
  if (allowed !== undefined) {
    return (
      <Lobby title={`${asked.name} is ${allowed ? "" : "not "}connected`} lead="You can close this page." />
    );
  }
  return (
    <Lobby
      title={`Let ${asked.name} use Lookout?`}
      lead="Allow it only if you started this sign-in just now."
    >
      <Card>
        <Row
          icon={ListChecks}
          title="It can read, start, steer and delete chats"
          description="A chat runs commands on this machine, and spends your plans. You can turn tools off, or revoke it, in Settings › App access."
        />
        {asked.publisher ? (
          <Row
            icon={ShieldCheck}
            title={`Described by ${asked.publisher}`}
            description="That site gave its name."
          />
        ) : (
          <Row icon={ShieldQuestion} title="It chose its own name" description="Lookout can't check it." />
        )}
        <Row
          icon={CornerUpLeft}
          title={`Access goes to ${asked.returnsTo}`}
          description={asked.local ? "A program on this device." : "A site on the internet."}
        />
        <Row
          icon={FolderPlus}
          title="Can add projects"
          description="Let it start work in any folder, or clone one."
        >
          <Switch checked={addsProjects} onChange={setAddsProjects} />
        </Row>
      </Card>
      <Refusal error={answer.error} />
      <div className="consent-buttons">
        <Button disabled={answer.busy} onClick={() => answer.run(false)}>
          Deny
        </Button>
        <Button variant="primary" disabled={answer.busy} onClick={() => answer.run(true)}>
          Allow
        </Button>
      </div>
    </Lobby>
  );
}
