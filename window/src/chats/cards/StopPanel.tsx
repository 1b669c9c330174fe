/** Why a turn stopped, and the ways on: the same model again, or another, which the chat then keeps. */

import { ChevronDown, ChevronRight, CircleAlert, X } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import { call, useAction } from "../../api";
import type { ChatsProblem } from "../../api/operations.gen";
import { Button, IconButton, Menu, Refusal, Words } from "../../kit";
import { modelName, providerName, useModels } from "../../models/models";
import { paths } from "../../shell";
import { useChat } from "../context";
import { Labelled } from "../steps/Labelled";
import { closeStopPanel, detailsOf, useStopPanelShows } from "./stops";

export function StopPanel() {
  const chat = useChat();
  return useStopPanelShows(chat) && chat.error && <Stopped problem={chat.error} />;
}

function Stopped({ problem }: { problem: ChatsProblem }) {
  const chat = useChat();
  const [open, setOpen] = useState(false);
  const details = detailsOf(problem);
  const hasDetails = Object.values(details).some(Boolean);
  return (
    <section className="over-box stop-panel" aria-label="The turn stopped">
      <div className="over-head">
        <CircleAlert className="stop-icon" />
        {hasDetails ? (
          <button type="button" className="over-title" aria-expanded={open} onClick={() => setOpen(!open)}>
            <Words text={problem.message} /> <ChevronRight size={13} className="chevron" />
          </button>
        ) : (
          <p className="over-title">
            <Words text={problem.message} />
          </p>
        )}
        <IconButton icon={X} label="Close" size="sm" onClick={() => closeStopPanel(chat)} />
      </div>
      <p className="muted" role="alert">
        <Words text={problem.next} />
      </p>
      {open && <Labelled values={details} />}
      <Moves problem={problem} />
    </section>
  );
}

/** The button names the best move, and its arrow lists the models that the turn can go on with. */
export function Moves({ problem }: { problem: ChatsProblem }) {
  const chat = useChat();
  const models = useModels().data?.models;
  const retry = useAction((model?: string) => call("retry", { chat: chat.chat, model }));
  const failed = models?.find((each) => each.model === (problem.model ?? chat.model));
  const others = models?.filter((each) => each !== failed) ?? [];
  const spent = chat.state === "quota" || chat.state === "parked";
  const best = spent ? others.find((each) => each.provider !== failed?.provider) : undefined;
  const items = others.map(({ model, provider }) => ({
    label: modelName(model),
    hint: providerName(provider),
    onSelect: () => retry.run(model),
  }));
  return (
    <>
      <Refusal error={retry.error} />
      <div className="over-actions">
        {best && (
          <Button variant="primary" busy={retry.busy} onClick={() => retry.run(best.model)}>
            Continue on {modelName(best.model)}
          </Button>
        )}
        <Button
          variant={best ? "secondary" : "primary"}
          busy={!best && retry.busy}
          onClick={() => retry.run()}
        >
          Retry
        </Button>
        {items.length > 0 && (
          <Menu items={items} align="start" side="top">
            <Button>
              Continue on another model <ChevronDown size={14} />
            </Button>
          </Menu>
        )}
        {(models?.length === 0 || problem.code === "sign_in") && (
          <Link className="button button-secondary" href={paths.settings("models")}>
            Open model settings
          </Link>
        )}
      </div>
    </>
  );
}
