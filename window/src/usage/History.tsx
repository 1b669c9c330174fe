/** What this machine used, day by day. */

import { ChartColumn } from "lucide-react";
import { useState } from "react";
import { type InputOf, useCall } from "../api";
import type { LocalUsage, Totals, UsageGroup } from "../api/operations.gen";
import { Card, Empty, Group, Loaded, Select } from "../kit";
import { providerName } from "../models/models";
import { type Bar, Chart } from "./Chart";
import { amount, cost, counted, money, percent } from "./words";

type By = NonNullable<InputOf<"usage_local">["by"]>;
type Measure = "tokens" | "knownDollars";

const GROUPINGS = (["agent", "project", "model", "provider", "account"] as const).map((value) => ({
  value,
  label: `By ${value}`,
}));
const PERIODS = ["7", "30", "90"].map((value) => ({ value, label: `${value} days` }));
const MEASURES = [
  { value: "tokens", label: "Tokens" },
  { value: "knownDollars", label: "Dollars" },
] as const;
const COLOURED = 5;
const DAY = 86_400_000;

export function History() {
  const [by, setBy] = useState<By>("agent");
  const [days, setDays] = useState("7");
  const [measure, setMeasure] = useState<Measure>("tokens");
  const usage = useCall("usage_local", { by, days: Number(days) }, { refreshOn: ["usage"], keep: true });
  return (
    <Group title="History" description="Dollars count only requests that a provider bills per token.">
      <div className="history-controls">
        <Select<Measure> aria-label="Measure" value={measure} options={MEASURES} onChange={setMeasure} />
        <Select<By> aria-label="Group" value={by} options={GROUPINGS} onChange={setBy} />
        <Select aria-label="Period" value={days} options={PERIODS} onChange={setDays} />
      </div>
      <Card>
        <Loaded answer={usage}>
          {(data) =>
            data.total.requests ? (
              <Report by={by} usage={data} measure={measure} />
            ) : (
              <Empty icon={ChartColumn} title={`Nothing used in the last ${days} days`}>
                Every request that a chat or an agent sends is counted here.
              </Empty>
            )
          }
        </Loaded>
      </Card>
    </Group>
  );
}

/** The largest groups have a colour each, and the others share the last. */
function barsOf(usage: LocalUsage, groups: UsageGroup[], measure: Measure): Bar[] {
  const places = new Map(groups.map((group, at) => [group.id, Math.min(at, COLOURED)]));
  const bars: Bar[] = [];
  for (let time = Date.parse(usage.firstDay); time <= Date.parse(usage.lastDay); time += DAY) {
    const day = new Date(time).toISOString().slice(0, 10);
    const values = Array<number>(COLOURED + 1).fill(0);
    for (const share of usage.days.find((each) => each.day === day)?.groups ?? []) {
      const place = places.get(share.id) ?? COLOURED;
      values[place] = (values[place] ?? 0) + share[measure];
    }
    bars.push({ day, values });
  }
  return bars;
}

function Report({ usage, measure, by }: { usage: LocalUsage; measure: Measure; by: By }) {
  const ofProviders = by === "provider" || by === "account";
  const groups = usage.groups
    .map((group) => (ofProviders ? { ...group, name: providerName(group.name) } : group))
    .toSorted((one, other) => other[measure] - one[measure]);
  const series = [...groups.slice(0, COLOURED).map((group) => group.name), "Others"].slice(0, groups.length);
  const { total } = usage;
  const figures = { Tokens: amount(total.tokens), Cost: cost(total), Turns: amount(total.turns) };
  return (
    <>
      <div className="history-chart">
        <dl className="figures">
          {Object.entries(figures).map(([name, value]) => (
            <div key={name}>
              <dt>{name}</dt>
              <dd>{value}</dd>
            </div>
          ))}
        </dl>
        <Chart
          label={measure === "tokens" ? "Tokens each day" : "Dollars each day"}
          bars={barsOf(usage, groups, measure)}
          series={series}
          inWords={measure === "tokens" ? amount : money}
        />
        {measure === "knownDollars" && total.unpricedTokens > 0 && (
          <p className="muted">
            The bars leave out {counted(total.unpricedTokens, "token")} of unknown price.
          </p>
        )}
      </div>
      <ul className="shares">
        {groups.map((group, at) => (
          <li key={group.id}>
            <span className={`swatch series-${Math.min(at, COLOURED)}`} />
            <span className="share-name">{group.name}</span>
            <span className="share-total">
              {counted(group.tokens, "token")} <span className="muted">· {cost(group)}</span>
            </span>
            <span className="share-detail">{detailOf(group, group.weekPercent)}</span>
          </li>
        ))}
      </ul>
    </>
  );
}

function detailOf(totals: Totals, week: UsageGroup["weekPercent"]): string {
  return [
    `${amount(totals.input)} in`,
    totals.cacheRead && `${amount(totals.cacheRead)} cache read`,
    totals.cacheWrite && `${amount(totals.cacheWrite)} cache write`,
    `${amount(totals.output)} out`,
    counted(totals.turns, "turn"),
    totals.compactions && counted(totals.compactions, "compaction"),
    totals.taskRuns && counted(totals.taskRuns, "Task run"),
    ...Object.entries(week ?? {}).map(
      ([plan, points]) => `about ${percent(points)} of ${providerName(plan)}'s week`,
    ),
  ]
    .filter(Boolean)
    .join(" · ");
}
