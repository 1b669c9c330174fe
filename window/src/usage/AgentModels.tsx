/** An agent's two lists of models: those that it falls back on, and those that it may use at all. */

import { call, useAction } from "../api";
import { askForText, Button, Callout, Card, Loaded, Refusal, Row, Switch } from "../kit";
import { modelName } from "../models/models";
import { type OfAgent, typedAmount, useLimits } from "./allowance";
import { ModelRows } from "./ModelRows";

export function FallbacksValue({ agent }: OfAgent) {
  const { data } = useLimits(agent.agent);
  return data && (data.fallbacks.map(modelName).join(", ") || "None");
}

export function Fallbacks({ agent: { agent } }: OfAgent) {
  const save = useAction((fallbacks: string[]) => call("configure_agent", { agent, fallbacks }));
  const capDollars = () =>
    askForText({
      title: "Set a daily limit",
      description: "Past it, the agent's own work waits for midnight.",
      label: "Dollars per day",
      value: "10",
      action: "Set limit",
      save: async (text) => call("set_limits", { agent, dayDollars: typedAmount(text, { unit: "dollar" }) }),
    });
  return (
    <Loaded answer={useLimits(agent)}>
      {({ fallbacks, uncappedFallbacks: [billed], warnings }) => (
        <>
          <p className="muted">
            When its plan is used up, a turn goes on with the first of these that has room. If none has, it
            waits for the reset.
          </p>
          <ModelRows ordered models={fallbacks} onChange={save.run} />
          <Refusal error={save.error} />
          {billed && (
            <Callout
              tone="accent"
              action={
                <Button size="sm" onClick={capDollars}>
                  Set a daily limit
                </Button>
              }
            >
              {modelName(billed)} is billed per token, and this agent has no daily dollar limit.
            </Callout>
          )}
          {warnings.map((words) => (
            <Callout key={words} tone="warning">
              {words}
            </Callout>
          ))}
        </>
      )}
    </Loaded>
  );
}

export function AllowedValue({ agent }: OfAgent) {
  const { data } = useLimits(agent.agent);
  return data && (data.allowedModels?.map(modelName).join(", ") ?? "Any model");
}

export function Allowed({ agent: { agent } }: OfAgent) {
  const save = useAction((models: string[] | null) => call("set_allowed_models", { agent, models }));
  return (
    <Loaded answer={useLimits(agent)}>
      {({ allowedModels, ownModel, fallbacks }) => (
        <>
          <p className="muted">What its chat, its subagents and the chats that it starts may run on.</p>
          <Card>
            <Row title="Any model">
              <Switch checked={!allowedModels} onChange={(any) => save.run(any ? null : fallbacks)} />
            </Row>
          </Card>
          {allowedModels && <ModelRows models={allowedModels} own={ownModel} onChange={save.run} />}
          <Refusal error={save.error} />
        </>
      )}
    </Loaded>
  );
}
