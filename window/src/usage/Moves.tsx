/** The ways on from a turn that stopped or waits. The button names the best, and its arrow lists the others. */

import { ChevronDown, Hourglass, RotateCw } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { call, type InputOf, useAction, useCall } from "../api";
import type { AgentLimits, ChatDetail, ChatsProblem, ListedModel } from "../api/operations.gen";
import { useChat } from "../chats/context";
import { Button, Menu, type MenuItem, moment, Refusal, toast } from "../kit";
import { effortName, modelName, providerName } from "../models/models";
import { paths } from "../shell";
import { useLimits } from "./allowance";
import { openLimits } from "./Limits";
import { planWords } from "./words";
import "./usage.css";

const MOST_OF_A_PROVIDER = 12;

function useRetry({ chat }: ChatDetail) {
  return useAction(async (how: Omit<InputOf<"retry">, "chat">) => {
    const { delivered } = await call("retry", { chat, ...how });
    if (delivered === "waiting" && !how.wait) toast("No model on its list has room yet. It keeps waiting.");
  });
}

export function Moves(props: Omit<Props, "owner">) {
  const chat = useChat();
  const owner = chat.agent ?? chat.startedBy.agent;
  const limited = ["turn_limit", "day_limit", "hour_limit"].includes(props.problem.code);
  return limited ? <LimitMoves {...props} owner={owner} /> : <ModelMoves {...props} owner={owner} />;
}

interface Props {
  problem: ChatsProblem;
  /** The agent whose limits and models the chat has. */
  owner: string | null;
  /** More buttons. */
  children?: ReactNode;
}

function LimitMoves({ problem, owner }: Props) {
  const retry = useRetry(useChat());
  return (
    <>
      <Refusal error={retry.error} />
      <div className="over-actions">
        {problem.turnOnly && (
          <Button variant="primary" busy={retry.busy} onClick={() => retry.run({})}>
            Continue once
          </Button>
        )}
        {owner && <Button onClick={() => openLimits(owner)}>Change limits</Button>}
      </div>
    </>
  );
}

/** The models that can run now: its fallbacks in their order, then plans before what is billed per token. */
function runnable(
  models: ListedModel[],
  chat: ChatDetail,
  limits: AgentLimits | undefined,
  failed: string | null,
) {
  const listed = chat.fallbacks ?? limits?.fallbacks ?? [];
  const open = models.filter(
    ({ model, planState }) =>
      planState === "open" && model !== failed && (limits?.allowedModels?.includes(model) ?? true),
  );
  const others = open.filter(({ model }) => !listed.includes(model));
  return {
    fallbacks: listed.flatMap((name) => open.filter(({ model }) => model === name)),
    others: others.toSorted(
      (one, other) => Number(other.billing === "plan") - Number(one.billing === "plan"),
    ),
  };
}

/** The level at the same place on another model's scale, as the host will carry it. */
function carried(effort: string | null, from: string[], to: string[]): string | undefined {
  if (!effort || !from.includes(effort)) return to.find((each) => each === effort);
  return to[Math.floor((from.indexOf(effort) / Math.max(from.length - 1, 1)) * (to.length - 1) + 0.5)];
}

function ModelMoves({ problem, owner, children }: Props) {
  const chat = useChat();
  const retry = useRetry(chat);
  const models = useCall("models", {}, { refreshOn: ["models", "plans"] }).data?.models;
  const limits = useLimits(owner).data;
  const failed = problem.model ?? chat.model;
  const { fallbacks, others } = runnable(models ?? [], chat, limits, failed);
  const spent = problem.code === "spent" || problem.code === "rate_limit";
  const elsewhere = others.find(({ provider }) => !failed?.startsWith(`${provider}/`));
  const forbidden = problem.code === "model_not_allowed";
  const best = spent ? (fallbacks[0] ?? elsewhere) : forbidden ? (fallbacks[0] ?? others[0]) : undefined;
  const again = chat.state === "parked" ? "Try now" : "Retry";

  function item(model: ListedModel): MenuItem {
    const efforts = models?.find((each) => each.model === chat.model)?.efforts ?? [];
    const effort = carried(chat.effort, efforts, model.efforts);
    return {
      label: modelName(model.model),
      hint: [planWords(model), effort && effortName(effort)].filter(Boolean).join(" · "),
      onSelect: () => retry.run({ model: model.model }),
    };
  }
  const items = (): MenuItem[] => [
    fallbacks.length > 0 && { heading: "Fallback models" },
    ...fallbacks.map(item),
    ...[...new Set(others.map((each) => each.provider))].flatMap((provider): MenuItem[] => {
      const own = others.filter((each) => each.provider === provider);
      return own.length > MOST_OF_A_PROVIDER
        ? ["separator", { label: providerName(provider), items: own.map(item) }]
        : [{ heading: providerName(provider) }, ...own.map(item)];
    }),
    "separator",
    best && !forbidden && { label: again, icon: RotateCw, onSelect: () => retry.run({}) },
    chat.state === "quota" && {
      label: "Wait for the reset",
      icon: Hourglass,
      hint: problem.resetsAt ? moment(problem.resetsAt) : undefined,
      onSelect: () => retry.run({ wait: true }),
    },
  ];
  const hasMore = fallbacks.length + others.length > 0 || chat.state === "quota";
  return (
    <>
      <Refusal error={retry.error} />
      <div className="over-actions">
        <span className="split">
          <Button variant="primary" busy={retry.busy} onClick={() => retry.run({ model: best?.model })}>
            <span>
              {best ? `Continue on ${modelName(best.model)}` : again}
              {best?.billing === "per_token" && ", billed per token"}
            </span>
          </Button>
          {hasMore && (
            <Menu items={items} align="start" side="top">
              <Button
                variant="primary"
                className="button-icon"
                icon={ChevronDown}
                aria-label="Other ways to go on"
              />
            </Menu>
          )}
        </span>
        {children}
        {(models?.length === 0 || problem.code === "sign_in") && (
          <Link className="button button-secondary" href={paths.settings("models")}>
            Open model settings
          </Link>
        )}
      </div>
    </>
  );
}
