/** Which screen each address shows. A feature with a screen of its own adds a route here. */

import { Route, Switch, useLocation } from "wouter";
import { useSidebar } from "../api";
import { ChatScreen } from "../chats/ChatScreen";
import { Loading } from "../kit";
import { Home } from "./Home";
import { later } from "./later";
import { Missing } from "./Missing";
import { paths } from "./routes";
import { TopBar } from "./TopBar";

const NewChatScreen = later(() => import("../chats/NewChatScreen"), "NewChatScreen");
const ProjectScreen = later(() => import("../projects/ProjectScreen"), "ProjectScreen");
const InstallLink = later(() => import("../connectors/InstallLink"), "InstallLink");
const SettingsScreen = later(() => import("../settings/SettingsScreen"), "SettingsScreen");

export function Screens() {
  const { partial, agents, chats } = useSidebar();
  const [address] = useLocation();
  const listed = () =>
    agents.some(({ agent }) => address === paths.agent(agent)) ||
    [...agents, ...chats].some(({ chat }) => address === paths.chat(chat));
  // Any other screen would take a row that is still to come for one that is gone.
  if (partial && !listed()) {
    return (
      <>
        <TopBar />
        <Loading />
      </>
    );
  }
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
