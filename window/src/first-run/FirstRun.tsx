/** The three steps from a new host to a first agent or project. */

import { ArrowLeft, ArrowRight, BotMessageSquare, FileUp, FolderOpen, Monitor, Network } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useAction, useCall } from "../api";
import { Badge, Button, Card, Loaded, Refusal, Row } from "../kit";
import { joinPlane } from "../machines/account/JoinDialog";
import { usePlane } from "../machines/account/plane";
import { useModels } from "../models/models";
import { importAgent } from "../moves/menus";
import { addProject } from "../projects/adding";
import { Lobby } from "../shell/Lobby";
import { newAgent } from "../sidebar/actions";
import { ConnectModel } from "./ConnectModel";

const STEPS = 3;

export function FirstRun({ onSkip }: { onSkip(): void }) {
  const [step, setStep] = useState(1);
  const ready = !!useModels().data?.default;
  const foot = (forward: ReactNode) => (
    <div className="lobby-foot">
      {step > 1 && (
        <Button variant="ghost" size="lg" icon={ArrowLeft} onClick={() => setStep(step - 1)}>
          Back
        </Button>
      )}
      {forward}
    </div>
  );
  const next = (
    <Button key="next" autoFocus variant="primary" size="lg" onClick={() => setStep(step + 1)}>
      Continue
      <ArrowRight aria-hidden />
    </Button>
  );
  const skip = (
    <Button variant="ghost" size="lg" onClick={onSkip}>
      Look around first
    </Button>
  );
  const eyebrow = `Step ${step} of ${STEPS}`;
  if (step === 1) {
    return (
      <Lobby
        key={step}
        eyebrow={eyebrow}
        title="Welcome to Lookout"
        lead="Your agents run on this machine. They keep working after you close the window, and pick up again after a restart."
      >
        <ThisMachine />
        <JoinOthers />
        {foot(next)}
      </Lobby>
    );
  }
  if (step === 2) {
    return (
      <Lobby
        key={step}
        mood={ready ? "calm" : "asleep"}
        eyebrow={eyebrow}
        title="Connect a model"
        lead="Agents think with a model that you bring: a subscription, a provider's key, or a server of your own."
      >
        <ConnectModel />
        {foot(ready ? next : skip)}
      </Lobby>
    );
  }
  return (
    <Lobby
      key={step}
      eyebrow={eyebrow}
      title="How would you like to start?"
      lead="You can do any of these later, from the sidebar."
    >
      <Starts />
      {foot(skip)}
    </Lobby>
  );
}

function ThisMachine() {
  return (
    <Card>
      <Loaded answer={useCall("status", {})} rows={1}>
        {({ machine, home }) => (
          <Row icon={Monitor} title={machine} description={`Chats, agents and keys are kept in ${home}`}>
            <Badge tone="success">Running</Badge>
          </Row>
        )}
      </Loaded>
    </Card>
  );
}

function JoinOthers() {
  const plane = usePlane().data;
  if (!plane) return null;
  const others = plane.members.filter((member) => !member.here).map((member) => member.name);
  return (
    <Card>
      {others.length ? (
        <Row icon={Network} title="With your other machines" description={others.join(", ")}>
          <Badge tone="success">Joined</Badge>
        </Row>
      ) : (
        <Row
          icon={Network}
          title="Join a control plane"
          description={
            plane.waiting
              ? `Waiting for your approval, with the number ${plane.waiting.number}.`
              : "Already use Lookout on another machine? See its agents and chats here."
          }
          onClick={joinPlane}
        />
      )}
    </Card>
  );
}

function Starts() {
  const make = useAction(() => newAgent());
  return (
    <>
      <Card>
        <Row
          icon={BotMessageSquare}
          title="Make an agent"
          description="A named helper that lasts, with its own folder and instructions."
          onClick={make.run}
        />
        <Row
          icon={FolderOpen}
          title="Open a project"
          description="Pick a folder or clone a repository, and start a chat in it."
          onClick={addProject}
        />
        <Row
          icon={FileUp}
          title="Import an agent"
          description="Bring one back from the file that you exported."
          onClick={importAgent}
        />
      </Card>
      <Refusal error={make.error} />
    </>
  );
}
