/** The routines of an agent or a chat: a line each, with a switch and a menu. */

import {
  CalendarClock,
  History,
  KeyRound,
  Link,
  MessageSquare,
  Pencil,
  Play,
  Plus,
  Trash2,
} from "lucide-react";
import { call } from "../api";
import type { RoutineRow } from "../api/operations.gen";
import { count } from "../chats/words";
import {
  attempt,
  Button,
  confirm,
  copy,
  Dialog,
  Empty,
  Loaded,
  type MenuItem,
  MoreMenu,
  openDialog,
  Spinner,
  Switch,
  toast,
} from "../kit";
import { navigate, paths } from "../shell/routes";
import { type Owner, useRoutines } from "./owner";
import { RoutineDialog } from "./RoutineDialog";
import { RunHistory } from "./RunHistory";
import { plainly, shortly } from "./schedule";
import { showWebhook } from "./Webhook";
import "./routines.css";

interface Props {
  owner: Owner;
  /** Called before the window goes to another chat. */
  onLeave?(): void;
}

export function Routines({ owner, onLeave }: Props) {
  const add = (
    <Button size="sm" icon={Plus} onClick={() => edit(owner)}>
      New routine
    </Button>
  );
  return (
    <Loaded answer={useRoutines(owner)} rows={2}>
      {({ routines }) =>
        routines.length ? (
          <>
            <div>{add}</div>
            <ul className="routines">
              {routines.map((routine) => (
                <Line key={routine.routine} routine={routine} owner={owner} onLeave={onLeave} />
              ))}
            </ul>
          </>
        ) : (
          <Empty icon={CalendarClock} title="No routines yet" action={add}>
            A routine is a prompt that runs on a schedule. Ask for one in the chat, or add it here.
          </Empty>
        )
      }
    </Loaded>
  );
}

export function RoutinesDialog({ owner, onClose }: { owner: Owner; onClose(): void }) {
  return (
    <Dialog title="Routines" onClose={onClose}>
      <Routines owner={owner} onLeave={onClose} />
    </Dialog>
  );
}

function Line({ routine, owner, onLeave }: Props & { routine: RoutineRow }) {
  const pause = (on: boolean) =>
    attempt(call("configure_routine", { routine: routine.routine, paused: !on }));
  return (
    <li className="routine">
      <button type="button" className="routine-words" onClick={() => showHistory(routine, onLeave)}>
        <span className="row-title">{routine.name}</span>{" "}
        <span className="row-description">{standing(routine)}</span>
        {routine.trouble && <span className="routine-trouble">{routine.trouble}</span>}
      </button>
      {routine.running && (
        <span role="img" aria-label="Running" className="inline muted">
          <Spinner size={14} />
        </span>
      )}
      {(routine.webhook || routine.fires.length > 0) && (
        <Switch aria-label={routine.name} checked={!routine.paused} onChange={pause} />
      )}
      <MoreMenu of={routine.name} items={() => menuOf(routine, owner, onLeave)} />
    </li>
  );
}

function standing({ words, webhook, paused, fires }: RoutineRow): string {
  const [next] = fires;
  const events =
    webhook?.lastEvent && `last ${shortly(webhook.lastEvent)}, ${count(webhook.eventsToday, "event")} today`;
  const when = webhook ? events || "no event yet" : next ? `next ${shortly(next)}` : "over";
  return `${plainly(words)} · ${paused && when !== "over" ? "paused" : when}`;
}

function menuOf(routine: RoutineRow, owner: Owner, onLeave?: () => void): MenuItem[] {
  const { webhook, ownChat } = routine;
  const one = { routine: routine.routine };
  return [
    {
      label: "Run now",
      icon: Play,
      disabled: routine.running,
      onSelect: () => call("run_routine", one).then(() => toast(`Running ${routine.name}`)),
    },
    { label: "Edit", icon: Pencil, onSelect: () => edit(owner, routine) },
    { label: "Run history", icon: History, onSelect: () => showHistory(routine, onLeave) },
    ownChat !== null && {
      label: "Open its chat",
      icon: MessageSquare,
      onSelect: () => {
        onLeave?.();
        navigate(paths.chat(ownChat));
      },
    },
    "separator",
    webhook && {
      label: "Copy webhook URL",
      icon: Link,
      onSelect: async () => (await copy(webhook.url ?? "")) && toast("Copied the webhook URL"),
    },
    webhook &&
      !routine.schedule.webhook?.publicKey && {
        label: "New secret",
        icon: KeyRound,
        onSelect: () => renew(routine),
      },
    "separator",
    { label: "Delete", icon: Trash2, danger: true, onSelect: () => remove(routine) },
  ];
}

function edit(owner: Owner, routine?: RoutineRow): void {
  openDialog((close) => <RoutineDialog owner={owner} routine={routine} onClose={close} />);
}

function showHistory(routine: RoutineRow, onLeave?: () => void): void {
  openDialog((close) => <RunHistory routine={routine} onClose={close} onLeave={onLeave} />);
}

async function renew({ routine, name }: RoutineRow): Promise<void> {
  const body =
    "The current one keeps working for a day, so that you have time to give the sender the new one.";
  if (await confirm({ title: `Make a new secret for ${name}?`, body, action: "New secret" })) {
    showWebhook(await call("new_webhook_secret", { routine }));
  }
}

async function remove({ routine, name, ownChat }: RoutineRow): Promise<void> {
  const body = `It stops firing, and its run history goes with it.${ownChat ? " Its own chat is archived." : ""}`;
  if (await confirm({ title: `Delete ${name}?`, body, action: "Delete routine", danger: true })) {
    await call("delete_routine", { routine });
  }
}
