/** An agent's profile. There is no Save button, and one setting is open at a time. */

import { ChevronRight } from "lucide-react";
import { Suspense, useEffect, useState } from "react";
import { type Agent, call, useAction } from "../../api";
import { useAgent } from "../../chats/context";
import { Loading, Refusal, SavedInput, useStore } from "../../kit";
import { panelAsked } from "../../panel/state";
import { PauseButton } from "../../teams/controls";
import { Avatar } from "../Avatar";
import { AvatarPicker } from "../AvatarPicker";
import { profileCards } from "./rows";
import "./profile.css";

export function Profile() {
  const agent = useAgent();
  /** "avatar", or a row's title in lower case. */
  const [open, setOpen] = useState<string | null>(null);
  const asked = useStore(panelAsked);
  useEffect(() => {
    if (asked) setOpen(asked);
    panelAsked.set(null);
  }, [asked]);
  if (!agent) return null;
  const opener = (name: string) => ({
    "aria-expanded": open === name,
    onClick: () => setOpen(open === name ? null : name),
  });

  return (
    <div className="panel-scroll profile">
      <div className="profile-head">
        <button type="button" className="profile-avatar" aria-label="Change avatar" {...opener("avatar")}>
          <Avatar agent={agent} size={72} />
        </button>
        {open === "avatar" && <AvatarPicker agent={agent} />}
        <InPlace agent={agent} field="name" label="Name" longest={32} />
        <InPlace agent={agent} field="description" label="Description" longest={140} />
        <PauseButton agent={agent} />
      </div>
      {Object.entries(profileCards).map(([name, rows]) => (
        <div key={name} className="card">
          {rows.map(({ title, Value, Body }) => {
            const line = (
              <>
                <span>{title}</span>
                <span className={Body ? "profile-value truncate" : "profile-control"}>
                  <Value agent={agent} />
                </span>
              </>
            );
            return (
              <div key={title} className="profile-row">
                {Body ? (
                  <button type="button" className="profile-line" {...opener(title.toLowerCase())}>
                    {line}
                    <ChevronRight size={14} className="chevron" />
                  </button>
                ) : (
                  <div className="profile-line">{line}</div>
                )}
                {Body && open === title.toLowerCase() && (
                  <div className="profile-body stack">
                    <Suspense fallback={<Loading rows={2} />}>
                      <Body agent={agent} />
                    </Suspense>
                  </div>
                )}
              </div>
            );
          })}
        </div>
      ))}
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
