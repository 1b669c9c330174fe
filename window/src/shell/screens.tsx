/** Which screen each address shows. A feature with a screen of its own adds a route here. */

import { Route, Switch } from "wouter";
import { useSidebar } from "../api";
import { ChatScreen } from "../chats/ChatScreen";
import { Home } from "./Home";
import { later } from "./later";
import { Missing } from "./Missing";

const NewChatScreen = later(() => import("../chats/NewChatScreen"), "NewChatScreen");
const ProjectScreen = later(() => import("../projects/ProjectScreen"), "ProjectScreen");
const InstallLink = later(() => import("../connectors/InstallLink"), "InstallLink");
const SettingsScreen = later(() => import("../settings/SettingsScreen"), "SettingsScreen");

export function Screens() {
  return (
    <Switch>
      <Route path="/" component={Home} />
      <Route path="/chat/:chat">{({ chat }) => <ChatScreen key={chat} chat={chat} />}</Route>
      <Route path="/agent/:agent">{({ agent }) => <AgentScreen id={agent} />}</Route>
      <Route path="/new">
        <NewChatScreen />
      </Route>
      <Route path="/project/:project">{({ project }) => <ProjectScreen key={project} id={project} />}</Route>
      <Route path="/mcp/install">
        <InstallLink />
      </Route>
      <Route path="/settings/:page?">{({ page }) => <SettingsScreen page={page} />}</Route>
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
