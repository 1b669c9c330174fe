/** The controls for a schedule, with the host's reading of it and its next times. */

import { CalendarClock } from "lucide-react";
import { useId } from "react";
import { useCall } from "../api";
import { Callout, Field, Input, type Option, onOwnClock, Select, Words } from "../kit";
import { type Kind, type ScheduleDraft, scheduleOf, timeIn } from "./schedule";
import "./routines.css";

const KINDS: Option<Kind>[] = [
  { value: "daily", label: "Every day" },
  { value: "weekdays", label: "Every weekday" },
  { value: "weekly", label: "Every week" },
  { value: "every", label: "At an interval" },
  { value: "once", label: "Once" },
  { value: "cron", label: "By a cron line" },
  { value: "webhook", label: "When a webhook arrives" },
];
const DAYS = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"].map(
  (label, index) => ({ value: `${(index + 1) % 7}`, label }),
);
const UNITS = [
  { value: "1", label: "Minutes" },
  { value: "60", label: "Hours" },
  { value: "1440", label: "Days" },
];
const SIGNINGS = [
  { value: "secret", label: "A secret" },
  { value: "key", label: "The sender's public key" },
];

interface Props {
  draft: ScheduleDraft;
  onChange(draft: ScheduleDraft): void;
  /** Decides how often it may fire. */
  runsIn: "chat" | "own";
  webhooks?: boolean;
}

export function ScheduleFields({ draft, onChange, runsIn, webhooks }: Props) {
  const zones = useId();
  const { kind } = draft;
  const set = (changes: Partial<ScheduleDraft>) => onChange({ ...draft, ...changes, saved: undefined });
  const text = (name: "time" | "amount" | "at" | "cron" | "zone" | "publicKey") => ({
    value: draft[name] ?? "",
    required: true,
    spellCheck: false,
    onChange: (event: { target: HTMLInputElement }) => set({ [name]: event.target.value }),
  });
  return (
    <div className="stack">
      <div className="routine-fields">
        <Field label="Runs">
          <Select
            value={kind}
            options={KINDS.filter((each) => webhooks || each.value !== "webhook")}
            onChange={(kind) => set({ kind })}
          />
        </Field>
        {kind === "weekly" && (
          <Field label="On">
            <Select value={draft.weekday} options={DAYS} onChange={(weekday) => set({ weekday })} />
          </Field>
        )}
        {["daily", "weekdays", "weekly"].includes(kind) && (
          <Field label="At">
            <Input type="time" {...text("time")} />
          </Field>
        )}
        {kind === "once" && (
          <Field label="At">
            <Input type="datetime-local" {...text("at")} />
          </Field>
        )}
        {kind === "cron" && (
          <Field label="Cron line">
            <Input className="mono" {...text("cron")} />
          </Field>
        )}
        {kind === "every" && (
          <>
            <Field label="Every">
              <Input type="number" min={1} {...text("amount")} />
            </Field>
            <Field label="Unit">
              <Select value={draft.unit} options={UNITS} onChange={(unit) => set({ unit })} />
            </Field>
          </>
        )}
        {kind === "webhook" && (
          <Field label="Signed with">
            <Select
              value={draft.publicKey === null ? "secret" : "key"}
              options={SIGNINGS}
              onChange={(how) => set({ publicKey: how === "key" ? "" : null })}
            />
          </Field>
        )}
        {kind !== "every" && kind !== "webhook" && (
          <Field label="Time zone">
            <Input list={zones} {...text("zone")} />
            <datalist id={zones}>
              {Intl.supportedValuesOf("timeZone").map((zone) => (
                <option key={zone} value={zone} />
              ))}
            </datalist>
          </Field>
        )}
      </div>
      {kind !== "webhook" ? (
        <Preview draft={draft} runsIn={runsIn} />
      ) : draft.publicKey !== null ? (
        <Field label="Public key" hint="Ed25519: whpk_ and its 32 bytes in base64.">
          <Input className="mono" placeholder="whpk_…" {...text("publicKey")} />
        </Field>
      ) : (
        !draft.saved && (
          <p className="field-hint">Lookout makes the secret when you save, and shows it once.</p>
        )
      )}
    </div>
  );
}

function Preview({ draft, runsIn }: Pick<Props, "draft" | "runsIn">) {
  const schedule = scheduleOf(draft);
  const { data, error } = useCall("preview_schedule", schedule && { schedule, runsIn, count: 3 }, {
    keep: true,
  });
  // A saved interval counts from when it was made, which the preview doesn't know.
  const fires = draft.saved?.everyMinutes ? [] : (data?.fires ?? []);
  return (
    <div className="schedule-preview" role="status" aria-label="Next fires">
      {error ? (
        <Callout tone="warning">
          <Words text={`${error.message} ${error.next}`} />
        </Callout>
      ) : (
        <Callout icon={CalendarClock}>
          <p>{data ? onOwnClock(data.words) : "Its next times show here."}</p>
          <ul className="muted">
            {fires.map((fire) => (
              <li key={fire}>{timeIn(fire, data?.zone)}</li>
            ))}
          </ul>
        </Callout>
      )}
    </div>
  );
}
