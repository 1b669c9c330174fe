/** One chat, a project's or an agent's, with its side panel. */

import { Suspense, useEffect, useRef, useState } from "react";
import { useSearchParams } from "wouter";
import { useSidebar } from "../api";
import { OFFLINE } from "../api/machine";
import { Failed, Loading, usePhone } from "../kit";
import { Offline } from "../machines/Offline";
import { useScreenOn } from "../machines/place";
import { showPanel, togglePanel, usePanelOpen } from "../panel/state";
import { Missing, TopBar, useShortcut } from "../shell";
import { lastKnown } from "../sidebar/status";
import { type BoxHandle, ChatBox } from "./box/ChatBox";
import { UnsentContext, useUnsent } from "./box/unsent";
import { ChatBar } from "./ChatBar";
import { AgentContext, ChatContext, LiveContext, SubagentContext } from "./context";
import { useLog } from "./log/useLog";
import { Starters } from "./Starters";
import { Transcript } from "./transcript/Transcript";
import "./chat.css";
import { later } from "../shell/later";

const Subagent = later(() => import("../teams/Subagent"), "Subagent");

const SidePanel = later(() => import("../panel/SidePanel"), "SidePanel");

/** Give it a `key` of the chat's id. */
export function ChatScreen({ chat: id }: { chat: string }) {
  const { chat, entries, live, gone, error, retry, loadEarlier } = useLog(id);
  const { agents, chats } = useSidebar();
  const agent = agents.find((each) => each.chat === id) ?? null;
  const listed = agent ?? chats.find((each) => each.chat === id);
  useScreenOn(listed?.machine ?? chat?.machine);
  const { unsent, shown } = useUnsent(chat, entries);
  const at = useOpening();
  const [panel, phone] = [usePanelOpen(), usePhone()];
  const [sent, setSent] = useState(0);
  const box = useRef<BoxHandle>(null);
  useShortcut("panel", togglePanel);

  // An agent that starts over loses its chat a moment before it has the next.
  if (!agent && (gone || error?.code === "unknown_chat")) return <Missing what="chat" />;
  if (error?.code === OFFLINE && listed?.state === "unreachable") {
    const name = "name" in listed ? listed.name : listed.title;
    return (
      <>
        <TopBar>
          <h1 className="truncate">{name}</h1>
        </TopBar>
        <Offline machine={listed.machine}>
          {agent ? name : "This chat"} runs there, and opens here as soon as it is back. {lastKnown(listed)}
        </Offline>
      </>
    );
  }
  if (error || !chat) {
    return (
      <>
        <TopBar />
        {error ? <Failed error={error} onRetry={retry} /> : <Loading />}
      </>
    );
  }
  return (
    <ChatContext value={chat}>
      <AgentContext value={agent}>
        <div className="chat-screen">
          <div className="chat" inert={panel && phone}>
            <ChatBar />
            <LiveContext value={live}>
              <SubagentContext value={Subagent}>
                <Transcript
                  {...{ loadEarlier, at, sent }}
                  entries={shown}
                  empty={<Starters onPick={(text) => box.current?.fill(text)} />}
                />
              </SubagentContext>
            </LiveContext>
            <UnsentContext value={unsent}>
              <ChatBox ref={box} onSent={() => setSent((count) => count + 1)} />
            </UnsentContext>
          </div>
          <Suspense>{panel && <SidePanel />}</Suspense>
        </div>
      </AgentContext>
    </ChatContext>
  );
}

/** Opens the panel that the address asks for, once, and gives the entry that it names. */
function useOpening(): number | undefined {
  const [query, setQuery] = useSearchParams();
  const [panel, edit, at] = [query.get("panel"), query.get("edit"), query.get("at")];
  useEffect(() => {
    if (!panel) return;
    showPanel(panel, edit);
    setQuery(at ? { at } : {}, { replace: true });
  }, [panel, edit, at, setQuery]);
  return Math.floor(Number(at)) > 0 ? Math.floor(Number(at)) : undefined;
}
