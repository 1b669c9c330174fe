/** An agent's profile. There is no Save button, and one setting is open at a time. */

import { ChevronLeft, ChevronRight } from "lucide-react";
import { type ReactNode, Suspense, useEffect, useState } from "react";
import { type Agent, call, useAction } from "../../api";
import { useAgent } from "../../chats/context";
import { Loading, Refusal, SavedInput, useStore } from "../../kit";
import { panelAsked } from "../../panel/state";
import { PauseButton } from "../../teams/controls";
import { Avatar } from "../Avatar";
import { AvatarPicker } from "../AvatarPicker";
import { type ProfileRow, profileCards } from "./rows";
import "./profile.css";

const nameOf = (row: ProfileRow) => row.title.toLowerCase();

export function Profile() {
  const agent = useAgent();
  /** "avatar", a row's title in lower case, or that with a slash and one of the row's items. */
  const [open, setOpen] = useState("");
  /** The row that a view went back to, which takes the focus. */
  const [left, setLeft] = useState("");
  const asked = useStore(panelAsked);
  useEffect(() => {
    if (asked) setOpen(asked);
    panelAsked.set(null);
  }, [asked]);
  if (!agent) return null;

  const [name = "", ...rest] = open.split("/");
  const { View, Body } =
    Object.values(profileCards)
      .flat()
      .find((row) => nameOf(row) === name) ?? {};
  if (View && (rest.length || !Body)) {
    const back = () => {
      setOpen(Body ? name : "");
      setLeft(name);
    };
    return (
      <InItsPlace back={back}>
        <View agent={agent} item={rest.join("/")} back={back} />
      </InItsPlace>
    );
  }
  const toggle = (each: string) => setOpen(open === each ? "" : each);
  return (
    <div className="panel-scroll profile">
      <div className="profile-head">
        <button
          type="button"
          className="profile-avatar"
          aria-label="Change avatar"
          aria-expanded={open === "avatar"}
          onClick={() => toggle("avatar")}
        >
          <Avatar agent={agent} size={72} />
        </button>
        {open === "avatar" && <AvatarPicker agent={agent} />}
        <InPlace agent={agent} field="name" label="Name" longest={32} />
        <InPlace agent={agent} field="description" label="Description" longest={140} />
        <PauseButton agent={agent} />
      </div>
      {Object.entries(profileCards).map(([card, rows]) => (
        <div key={card} className="card">
          {rows.map((row) => (
            <Setting
              key={row.title}
              {...{ agent, row }}
              open={open === nameOf(row)}
              focused={left === nameOf(row)}
              onClick={() => toggle(nameOf(row))}
            />
          ))}
        </div>
      ))}
    </div>
  );
}

function InItsPlace({ back, children }: { back(): void; children: ReactNode }) {
  return (
    <div className="profile-view">
      <button type="button" className="back" autoFocus onClick={back}>
        <ChevronLeft aria-hidden /> Profile
      </button>
      <Suspense fallback={<Loading rows={3} />}>{children}</Suspense>
    </div>
  );
}

interface SettingProps {
  agent: Agent;
  row: ProfileRow;
  open: boolean;
  focused: boolean;
  onClick(): void;
}

function Setting({ agent, row: { title, Value, Body, View }, open, focused, onClick }: SettingProps) {
  const opens = Body || View;
  const line = (
    <>
      <span>{title}</span>
      <span className={opens ? "profile-value truncate" : "profile-control"}>
        <Value agent={agent} />
      </span>
    </>
  );
  return (
    <div className="profile-row">
      {opens ? (
        <button
          type="button"
          className="profile-line"
          aria-expanded={Body && open}
          autoFocus={focused}
          onClick={onClick}
        >
          {line}
          <ChevronRight size={14} className="chevron" />
        </button>
      ) : (
        <div className="profile-line">{line}</div>
      )}
      {Body && open && (
        <div className="profile-body stack">
          <Suspense fallback={<Loading rows={2} />}>
            <Body agent={agent} />
          </Suspense>
        </div>
      )}
    </div>
  );
}

interface InPlaceProps {
  agent: Agent;
  field: "name" | "description";
  label: string;
  longest: number;
}

function InPlace({ agent, field, label, longest }: InPlaceProps) {
  const save = useAction((value: string) => call("configure_agent", { agent: agent.agent, [field]: value }));
  const [reverted, setReverted] = useState(save.error);
  return (
    <>
      <SavedInput
        className={`in-place profile-${field}`}
        aria-label={label}
        placeholder={`Add a ${field}`}
        title={agent[field]}
        maxLength={longest}
        value={agent[field]}
        onSave={save.run}
        onKeyUp={({ key }) => key === "Escape" && setReverted(save.error)}
      />
      {save.error !== reverted && <Refusal error={save.error} />}
    </>
  );
}
