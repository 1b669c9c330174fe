/** A subagent's transcript as it goes on, inside the step that started it. */

import { CircleStop } from "lucide-react";
import { useMemo, useState } from "react";
import { call } from "../api";
import { AgentContext, ChatContext, LiveContext } from "../chats/context";
import { projectLayout } from "../chats/log/rows";
import { isGoing } from "../chats/log/stream";
import { turnsOf } from "../chats/log/turns";
import { useLog } from "../chats/log/useLog";
import { type Opened, OpenedContext } from "../chats/steps/opened";
import { RowView } from "../chats/transcript/RowView";
import { Working } from "../chats/transcript/Working";
import { attempt, Button, Failed, Loading } from "../kit";
import { modelName } from "../models/models";
import { OpenChat } from "./NewsRows";
import { isAtWork } from "./states";

export function Subagent({ parent, task }: { parent: string; task: string }) {
  const { chat, entries, live, error, retry, loadEarlier } = useLog(task);
  const going = Boolean(chat && isGoing(chat));
  const { rows } = useMemo(() => projectLayout(turnsOf(entries), going), [entries, going]);
  // Its rows' keys are the same as its parent's.
  const [state, setState] = useState<Opened["state"]>(new Map());
  const set: Opened["set"] = (changes) => setState(new Map([...state, ...Object.entries(changes)]));
  if (error) return <Failed error={error} onRetry={retry} />;
  if (!chat) return <Loading rows={2} />;
  const model = chat.runningOn ?? chat.model;
  return (
    <div className="subagent">
      <ChatContext value={chat}>
        <AgentContext value={null}>
          <LiveContext value={live}>
            <OpenedContext value={{ state, set }}>
              {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls by keyboard */}
              <section className="subagent-rows" aria-label={`Transcript of ${chat.title}`} tabIndex={0}>
                <div>
                  {(entries[0]?.seq ?? 1) > 1 && (
                    <Button size="sm" variant="ghost" onClick={() => loadEarlier()}>
                      Show earlier
                    </Button>
                  )}
                  {rows.map((row) => (
                    <RowView key={row.key} row={row} />
                  ))}
                  {going && <Working steps={[]} />}
                </div>
              </section>
            </OpenedContext>
          </LiveContext>
        </AgentContext>
      </ChatContext>
      <div className="subagent-foot inline">
        <OpenChat chat={task}>Open</OpenChat>
        {isAtWork(chat.state) && (
          <Button
            size="sm"
            icon={CircleStop}
            onClick={() => attempt(call("cancel_task", { chat: parent, task }))}
          >
            Cancel
          </Button>
        )}
        {model && <span className="muted truncate">{modelName(model)}</span>}
      </div>
    </div>
  );
}
