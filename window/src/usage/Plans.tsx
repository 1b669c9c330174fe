/** Each provider's accounts: what they have left, and when they run out. */

import { Gauge, RefreshCw, TrendingUp } from "lucide-react";
import { call, useCall } from "../api";
import type { AccountUsage, Closed, Forecast, PlanWindow, ProviderUsage } from "../api/operations.gen";
import { attempt, Badge, Button, Callout, Card, Empty, Group, Loaded, moment } from "../kit";
import { modelName, providerName } from "../models/models";
import { Meter } from "./Meter";
import { percent, windowName } from "./words";

const BILLING = { plan: "Plan", per_token: "Billed per token", unmetered: "No key" };

export function Plans() {
  const usage = useCall("usage", {}, { refreshOn: ["usage", "plans", "models"] });
  const anyClosed = usage.data?.providers.some((each) => each.accounts.some(({ closed }) => closed.length));
  const recheck = anyClosed && (
    <Button icon={RefreshCw} onClick={() => attempt(call("recheck_plans", {}))}>
      Check again
    </Button>
  );
  return (
    <Group title="Plans" description="As each account's latest response reported it." actions={recheck}>
      <Loaded answer={usage}>
        {({ providers }) =>
          providers.length ? (
            providers.map((provider) => <Provider key={provider.provider} {...provider} />)
          ) : (
            <Card>
              <Empty icon={Gauge} title="No provider yet">
                Connect one, and what its plan has left shows here.
              </Empty>
            </Card>
          )
        }
      </Loaded>
    </Group>
  );
}

function Provider({ provider, accounts, forecast }: ProviderUsage) {
  const name = providerName(provider);
  const hasWindows = accounts.some(({ windows }) => windows.some(({ model }) => !model));
  return (
    <Card className="plan" role="group" aria-label={name}>
      {accounts.map((account) => (
        <Account key={account.account} name={name} labelled={accounts.length > 1} {...account} />
      ))}
      {(forecast || hasWindows) && (
        <p className="plan-forecast">
          <TrendingUp size={14} aria-hidden />
          {forecast ? forecastWords(forecast) : "A forecast comes after twenty minutes of use."}
        </p>
      )}
    </Card>
  );
}

function forecastWords({ window, ratePerHour, emptyAt, reopensAt, span }: Forecast): string {
  const minutes = Math.round((Date.parse(span.end) - Date.parse(span.start)) / 60_000);
  const name =
    window === "7d"
      ? "weekly"
      : windowName(window)
          .toLowerCase()
          .replace(/^(\d+) (\w+?)s?$/, "$1-$2");
  const pace = `Over ${minutes} minutes it used ${percent(ratePerHour)} of its ${name} window an hour.`;
  if (!emptyAt) return `${pace} At that pace it doesn't run out.`;
  const again = reopensAt ? `, and opens again at ${moment(reopensAt)}` : "";
  return `${pace} At that pace it runs out at ${moment(emptyAt)}${again}.`;
}

function Account({ name, labelled, ...account }: AccountUsage & { name: string; labelled: boolean }) {
  const label = labelled || account.account !== "default" ? account.account : null;
  // A model's rate limits refill within moments, and would be rows of nothing used.
  const windows = account.windows.filter((each) => !each.model || each.resetsAt || each.usedPercent);
  return (
    <div className="plan-account">
      <div className="plan-head">
        <h4>
          {name} {label && <span className="muted">{label}</span>}
        </h4>
        {account.state === "spent" && <Badge tone="danger">Used up</Badge>}
        <span className="muted">{BILLING[account.billing]}</span>
      </div>
      {windows.map((window) => (
        <Window key={`${window.model} ${window.window}`} {...window} />
      ))}
      {account.closed
        .filter((closed) => !closed.window)
        .map((closed) => (
          <Callout key={closed.model} tone="warning">
            {closedWords(closed)}
          </Callout>
        ))}
    </div>
  );
}

function closedWords({ model, message, resetsAt, probeAt }: Closed): string {
  const when = resetsAt ? `It resets ${moment(resetsAt)}.` : `The next try is ${moment(probeAt ?? 0)}.`;
  return `${model ? `${modelName(model)}: ` : ""}${message} ${when}`;
}

function Window({ window, model, usedPercent, resetsAt, emptyAt }: PlanWindow) {
  const name = model ? `${windowName(window)}, ${modelName(model)}` : windowName(window);
  const times = [
    emptyAt && usedPercent < 100 && `empty ${moment(emptyAt)}`,
    resetsAt && `resets ${moment(resetsAt)}`,
  ];
  return (
    <div className="gauge">
      <span>{name}</span>
      <span className="muted">{[`${percent(usedPercent)} used`, ...times].filter(Boolean).join(" · ")}</span>
      <Meter label={name} used={usedPercent} />
    </div>
  );
}
