/** Under the message box: how many connectors run in this chat, and whether any needs a look. */

import { CircleAlert, Plug } from "lucide-react";
import { Suspense, useEffect } from "react";
import { useCall } from "../api";
import { useOpen } from "../chats/context";
import { Button, Loading, Popover } from "../kit";
import { later } from "../shell/later";
import { ofChat } from "./inChat";
import "./connectors.css";

const Offered = later(() => import("./Offered"), "Offered");

export function ConnectorsChip() {
  const { chat, agent } = useOpen();
  const id = chat.chat;
  const answer = useCall("connectors", { chat: id }, { refreshOn: ["connectors", "secrets"] });
  const { data: found, reload } = answer;
  // A turn may write the project's file, and a model can decide whether a connector is offered.
  const moved = `${chat.model} ${chat.state === "running"}`;
  // biome-ignore lint/correctness/useExhaustiveDependencies: see above
  useEffect(() => reload, [moved, reload]);
  useEffect(() => ofChat.set(found ? { chat: id, rows: found.connectors } : null), [id, found]);
  const project = useCall("projects", chat.project && !agent ? { project: chat.project } : null, {
    refreshOn: ["checkout"],
  });
  const trust = project.data?.projects[0]?.hooks.trust;
  const hooks = trust === "unapproved" || trust === "changed";
  const any = found?.connectors.some((row) => row.state !== "not_here");
  if (agent || !found || !(any || found.error || hooks)) return null;

  const looks = found.attention + Number(hooks);
  const only =
    found.connectors.find((row) => row.attention)?.status ?? (hooks ? "Hooks need approval" : "Needs a look");
  return (
    <div className="connectors-chip">
      <Popover
        label="Connectors and skills"
        className="connectors-popover"
        side="top"
        align="start"
        onOpenChange={(open) => open && reload()}
        trigger={
          <Button size="sm" variant="ghost" icon={Plug}>
            {found.running} {found.running === 1 ? "connector" : "connectors"}
            {looks > 0 && (
              <span className="inline connectors-flag">
                <CircleAlert size={13} aria-hidden />
                {looks === 1 ? only : `${looks} need a look`}
              </span>
            )}
          </Button>
        }
      >
        <Suspense fallback={<Loading rows={2} />}>
          <Offered {...{ chat, found, hooks }} />
        </Suspense>
      </Popover>
    </div>
  );
}
