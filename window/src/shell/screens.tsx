/** Which screen each address shows. A feature with a screen of its own adds a route here. */

import { lazy } from "react";
import { Route, Switch } from "wouter";
import { useSidebar } from "../api";
import { Missing } from "./Missing";

const ChatScreen = lazy(() =>
  import("../chats/ChatScreen").then((module) => ({ default: module.ChatScreen })),
);
const NewChatScreen = lazy(() =>
  import("../chats/NewChatScreen").then((module) => ({ default: module.NewChatScreen })),
);

export function Screens() {
  return (
    <Switch>
      <Route path="/chat/:chat">{({ chat }) => <ChatScreen key={chat} chat={chat} />}</Route>
      <Route path="/agent/:agent">{({ agent }) => <AgentScreen id={agent} />}</Route>
      <Route path="/new">
        <NewChatScreen />
      </Route>
      <Route>
        <Missing what="page" />
      </Route>
    </Switch>
  );
}

function AgentScreen({ id }: { id: string }) {
  const agent = useSidebar().agents.find((each) => each.agent === id);
  return agent ? <ChatScreen key={agent.chat} chat={agent.chat} /> : <Missing what="agent" />;
}
