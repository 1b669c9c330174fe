/** What keeps an agent from going on, over its message box. */

import { CirclePause, Hand } from "lucide-react";
import { call } from "../api";
import { useChat } from "../chats/context";
import { attempt, Button } from "../kit";
import { useControls } from "./controls";
import { nameOf } from "./parties";

export function PausedBanner() {
  const { team, agent } = useChat();
  return team.paused && <Paused why={team.paused} agent={agent ?? team.holder?.agent} />;
}

function Paused({ why, agent }: { why: string; agent?: string }) {
  const { data } = useControls();
  return (
    <section className="team-banner" aria-label="Paused">
      <CirclePause aria-hidden />
      <p>
        <strong>{why}</strong> <span className="muted">Your own messages still run; others wait.</span>
      </p>
      {data && (
        <Button size="sm" onClick={() => attempt(call("resume", data.allPaused ? {} : { agent }))}>
          {data.allPaused ? "Resume all" : "Resume"}
        </Button>
      )}
    </section>
  );
}

export function HeldBanners() {
  return useChat().team.held.map(({ conversation, other, why }) => (
    <HeldRow key={conversation} title={`Held with ${nameOf(other)}`} {...{ conversation, why }} />
  ));
}

export function HeldRow({ title, conversation, why }: { title: string; conversation: string; why: string }) {
  return (
    <section className="team-banner" data-tone="warning" aria-label={title}>
      <Hand aria-hidden />
      <p>
        <strong>{title}.</strong> <span className="muted">{why}</span>
      </p>
      <Settle conversation={conversation} />
    </section>
  );
}

export function Settle({ conversation }: { conversation: string }) {
  return (
    <div className="inline">
      <Button size="sm" onClick={() => attempt(call("dismiss_conversation", { conversation }))}>
        Dismiss
      </Button>
      <Button
        size="sm"
        variant="primary"
        onClick={() => attempt(call("resume_conversation", { conversation }))}
      >
        Resume
      </Button>
    </div>
  );
}
