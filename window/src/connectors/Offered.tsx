/** Inside the chip: the chat's connectors, each with a switch for this chat alone, and the skills that it is offered. */

import { Link } from "wouter";
import { useCall } from "../api";
import type { ChatDetail, ConnectorList } from "../api/operations.gen";
import { attempt, Callout, Loaded, Switch, Words } from "../kit";
import { paths } from "../shell/routes";
import { hasSwitch, ownerOf, switchIn } from "./inChat";
import { Line } from "./Line";
import { connectorsPath } from "./reading";

export function Offered({ chat, found, hooks }: { chat: ChatDetail; found: ConnectorList; hooks: boolean }) {
  const owner = ownerOf(chat);
  const skills = useCall("skills", { chat: chat.chat }, { refreshOn: ["skills"] });
  return (
    <div className="stack">
      {found.error && (
        <Callout tone="danger">
          <Words text={found.error} />
        </Callout>
      )}
      {hooks && chat.project && (
        <Callout tone="warning">
          This project's tool hooks wait for your approval.{" "}
          <Link href={paths.project(chat.project)}>Review them</Link>
        </Callout>
      )}
      {found.connectors.length > 0 && (
        <div>
          <h3 className="connector-kind">Connectors in this chat</h3>
          {found.connectors.map((row) => (
            <Line key={row.key} {...{ row, owner }} chat={chat.chat} brief>
              {hasSwitch(row) && (
                <Switch checked={row.onInChat} onChange={(on) => attempt(switchIn(chat.chat, row, on))} />
              )}
            </Line>
          ))}
        </div>
      )}
      <h3 className="connector-kind">Skills</h3>
      <Loaded answer={skills} rows={1}>
        {({ skills }) => {
          const offered = skills.filter((skill) => skill.offered);
          if (!offered.length) return <p className="muted">None is offered here.</p>;
          return (
            <ul className="inline wrap connector-skills">
              {offered.map(({ name, description }) => (
                <li key={name} className="badge tone-neutral" title={description}>
                  {name}
                </li>
              ))}
            </ul>
          );
        }}
      </Loaded>
      <Link href={connectorsPath(owner)}>Manage in Settings</Link>
    </div>
  );
}
