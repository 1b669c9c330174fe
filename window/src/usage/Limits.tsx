/** An agent's limits, in its profile and behind Change limits. Each saves as it is entered. */

import { Plus, X } from "lucide-react";
import { useState } from "react";
import { call, useAction } from "../api";
import type { AgentLimits } from "../api/operations.gen";
import {
  Button,
  Callout,
  Card,
  Dialog,
  IconButton,
  Loaded,
  Menu,
  openDialog,
  Refusal,
  Row,
  SavedInput,
} from "../kit";
import { LIMITS, type Limit, limitsInWords, type OfAgent, typedAmount, useLimits } from "./allowance";
import { Meter } from "./Meter";
import { cost, counted } from "./words";

const EFFECTS = {
  turn: "Past it, a turn sends no more requests, even one of yours.",
  day: "Past it, only your own messages run until midnight.",
  hour: "Turns that it starts by itself in any hour.",
};

export function LimitsValue({ agent }: OfAgent) {
  const { data } = useLimits(agent.agent);
  return data && limitsInWords(data);
}

export function Limits({ agent }: OfAgent) {
  return <Loaded answer={useLimits(agent.agent)}>{(limits) => <Fields limits={limits} />}</Loaded>;
}

export function openLimits(agent: string): void {
  openDialog((close) => (
    <Dialog title="Limits" onClose={close}>
      <div className="stack">
        <Limits agent={{ agent }} />
      </div>
    </Dialog>
  ));
}

function Fields({ limits }: { limits: AgentLimits }) {
  const [added, setAdded] = useState<Limit[]>([]);
  const save = useAction(async (limit: Limit, text: string | null) => {
    await call("set_limits", { agent: limits.agent, [limit.field]: text ? typedAmount(text, limit) : null });
    if (!text) setAdded((old) => old.filter((each) => each !== limit));
  });
  const shown = LIMITS.filter((limit) => limits[limit.field] !== null || added.includes(limit));
  const offered = LIMITS.filter((limit) => !shown.includes(limit)).map((limit) => ({
    label: limit.title,
    onSelect: () => setAdded([...added, limit]),
  }));
  const { reached, warnings } = limits;
  return (
    <>
      <p className="muted">They also cover its subagents and the chats that it starts.</p>
      <Today limits={limits} />
      {shown.length > 0 && (
        <Card>
          {shown.map((limit) => (
            <Row key={limit.field} title={limit.title} description={EFFECTS[limit.per]}>
              <span className="limit-amount">
                <SavedInput
                  inputMode="decimal"
                  autoFocus={limits[limit.field] === null}
                  value={limits[limit.field]?.toLocaleString("en", { maximumFractionDigits: 6 }) ?? ""}
                  onSave={(text) => save.run(limit, text)}
                />
              </span>
              <IconButton
                icon={X}
                size="sm"
                label={`Remove ${limit.title.toLowerCase()}`}
                onMouseDown={(event) => event.preventDefault()} // Leaving the field would save what is being removed.
                onClick={() => save.run(limit, null)}
              />
            </Row>
          ))}
        </Card>
      )}
      <Refusal error={save.error} />
      {[...(reached ? [`${reached.message} ${reached.next}`] : []), ...warnings].map((words) => (
        <Callout key={words} tone="warning">
          {words}
        </Callout>
      ))}
      {offered.length > 0 && (
        <Menu items={offered} align="start">
          <Button icon={Plus} size="sm" className="list-add">
            Add a limit
          </Button>
        </Menu>
      )}
    </>
  );
}

function Today({ limits: { today, dayTokens, dayDollars } }: { limits: AgentLimits }) {
  const used = Math.max(
    today.tokens / (dayTokens ?? Infinity),
    today.knownDollars / (dayDollars ?? Infinity),
  );
  return (
    <div className="gauge">
      <span className="row-title">Today</span>
      <span className="muted">
        {counted(today.tokens, "token")} · {cost(today)}
      </span>
      {(dayTokens || dayDollars) && <Meter label="Today's limit" used={100 * used} />}
    </div>
  );
}
