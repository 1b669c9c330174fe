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
import type { RowProps } from "../agents/profile/props";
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
  fromNow,
  Loaded,
  type MenuItem,
  MoreMenu,
  moment,
  openDialog,
  SettingsPage,
  Spinner,
  Switch,
  toast,
  useMinute,
} from "../kit";
import { navigate, paths } from "../shell/routes";
import { type Owner, useRoutines } from "./owner";
import { RoutineDialog } from "./RoutineDialog";
import { RunHistory } from "./RunHistory";
import { briefly, plainly } from "./schedule";
import { showWebhook } from "./Webhook";
import "./routines.css";

interface Props {
  owner: Owner;
  /** Called before the window goes to another chat. */
  onLeave?(): void;
}

function NewRoutine({ owner }: Props) {
  return (
    <Button size={"agent" in owner ? "sm" : "md"} icon={Plus} onClick={() => edit(owner)}>
      New routine
    </Button>
  );
}

function Routines({ owner, onLeave }: Props) {
  useMinute();
  return (
    <Loaded answer={useRoutines(owner)} rows={2}>
      {({ routines }) =>
        routines.length ? (
          <ul className="routines">
            {routines.map((routine) => (
              <Line key={routine.routine} routine={routine} owner={owner} onLeave={onLeave} />
            ))}
          </ul>
        ) : (
          <Empty icon={CalendarClock} title="No routines yet">
            A routine is a prompt that runs on a schedule. Ask for one in the chat, or add it here.
          </Empty>
        )
      }
    </Loaded>
  );
}

export function AgentRoutines({ agent }: RowProps) {
  const owner = { agent: agent.agent };
  return (
    <SettingsPage title="Routines" actions={<NewRoutine owner={owner} />}>
      <Routines owner={owner} />
    </SettingsPage>
  );
}

export function RoutinesDialog({ owner, onClose }: { owner: Owner; onClose(): void }) {
  return (
    <Dialog title="Routines" onClose={onClose} footer={<NewRoutine owner={owner} />}>
      <Routines owner={owner} onLeave={onClose} />
    </Dialog>
  );
}

function Line({ routine, owner, onLeave }: Props & { routine: RoutineRow }) {
  const pause = (on: boolean) =>
    attempt(call("configure_routine", { routine: routine.routine, paused: !on }));
  return (
    <li className="routine">
      <button
        type="button"
        className="routine-words"
        title={inFull(routine)}
        onClick={() => showHistory(routine, onLeave)}
      >
        <span className="row-title truncate">{routine.name}</span>{" "}
        <span className="row-description truncate">{scheduleOf(routine)}</span>{" "}
        <span className="routine-next">{nextOf(routine)}</span>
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
      {routine.trouble && (
        <p className="routine-trouble truncate" title={routine.trouble}>
          {routine.trouble}
        </p>
      )}
    </li>
  );
}

function scheduleOf({ words, webhook, schedule }: RoutineRow): string {
  if (webhook) return webhook.lastEvent ? `Last event ${moment(webhook.lastEvent)}` : "Webhook";
  return schedule.at ? `Once, ${moment(schedule.at)}` : briefly(words);
}

function nextOf({ webhook, paused, fires: [next] }: RoutineRow): string {
  if (!webhook && !next) return "over";
  if (paused) return "paused";
  if (next) return fromNow(next);
  return webhook?.lastEvent ? `${webhook.eventsToday} today` : "no event yet";
}

/** A narrow line cuts some of it. */
function inFull({ name, words, webhook, paused, fires: [next] }: RoutineRow): string {
  const events =
    webhook?.lastEvent && `Last ${moment(webhook.lastEvent)}, ${count(webhook.eventsToday, "event")} today`;
  return [name, plainly(words), next && !paused && `Next ${moment(next)}`, events].filter(Boolean).join("\n");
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
