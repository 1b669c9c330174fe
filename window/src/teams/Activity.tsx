/** Agent activity: the conversations between agents, newest first. */

import { MessagesSquare } from "lucide-react";
import { useMemo, useState } from "react";
import { call, useCall } from "../api";
import type { Exchange } from "../api/operations.gen";
import { count } from "../chats/words";
import {
  attempt,
  Badge,
  Button,
  Dialog,
  Empty,
  Loaded,
  moment,
  openDialog,
  Tabs,
  type Tone,
  Words,
} from "../kit";
import { Settle } from "./Banners";
import { Conversation } from "./Messages";
import { Face, idOf, namesOf } from "./parties";

const HOUR = 3_600_000;
const MOST = 200;
const SPANS = {
  hour: { label: "Last hour", words: "in the last hour", start: () => Date.now() - HOUR },
  today: { label: "Today", words: "today", start: () => new Date().setHours(0, 0, 0, 0) },
  week: { label: "7 days", words: "in the last 7 days", start: () => Date.now() - 7 * 24 * HOUR },
};
type Span = keyof typeof SPANS;
const TABS = Object.entries(SPANS).map(([value, { label }]) => ({ value: value as Span, label }));
const STATES: Record<Exchange["state"], [string, Tone]> = {
  live: ["Live", "success"],
  held: ["Held", "warning"],
  stopped: ["Stopped", "danger"],
  done: ["Done", "neutral"],
};

export function Activity({ close }: { close(): void }) {
  const [span, setSpan] = useState<Span>("today");
  const since = useMemo(() => new Date(SPANS[span].start()).toISOString(), [span]);
  // A conversation is live for as long as a turn of it runs, which only the rows tell.
  const answer = useCall(
    "agent_activity",
    { since, limit: MOST },
    { refreshOn: ["team", "agents", "chats"] },
  );
  return (
    <Dialog size="lg" title="Agent activity" onClose={close}>
      <Tabs label="Period" className="activity" tabs={TABS} value={span} onChange={setSpan}>
        <Loaded answer={answer}>
          {({ conversations }) =>
            conversations.length ? (
              <ul aria-label="Conversations">
                {conversations.map((each) => (
                  <ExchangeRow key={each.conversation} exchange={each} />
                ))}
                {conversations.length >= MOST && (
                  <li className="exchange muted">These are the latest {MOST}.</li>
                )}
              </ul>
            ) : (
              <Empty icon={MessagesSquare} title={`No conversations ${SPANS[span].words}`}>
                When your agents message each other, it shows here.
              </Empty>
            )
          }
        </Loaded>
      </Tabs>
    </Dialog>
  );
}

function ExchangeRow({ exchange }: { exchange: Exchange }) {
  const { conversation, state, why, parties, messages, opening, updated } = exchange;
  const [words, tone] = STATES[state];
  const show = () => openDialog((close) => <Conversation conversation={exchange} close={close} />);
  return (
    <li className="exchange">
      <div className="inline">
        <span className="faces">
          {parties.slice(0, 4).map((party) => (
            <Face key={idOf(party)} agent={party.agent} size={22} />
          ))}
        </span>
        <strong className="truncate">{namesOf(parties)}</strong>
        <Badge tone={tone}>{words}</Badge>
        <time dateTime={updated}>{moment(updated)}</time>
      </div>
      <p className="muted truncate">
        <Words text={opening} />
      </p>
      {why && <p>{why}</p>}
      <div className="exchange-actions">
        <span>{count(messages, "message")}</span>
        <Button size="sm" variant="ghost" onClick={show}>
          Show messages
        </Button>
        {state === "live" && (
          <Button size="sm" onClick={() => attempt(call("stop_conversation", { conversation }))}>
            Stop conversation
          </Button>
        )}
        {(state === "held" || state === "stopped") && <Settle conversation={conversation} />}
      </div>
    </li>
  );
}
