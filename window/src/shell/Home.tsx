/** Where the window opens: what needs you, what is at work, and what finished. It marks nothing as read. */

import { BotMessageSquare, Coffee, Plug, SquarePen } from "lucide-react";
import { Link } from "wouter";
import { type Agent, type Chat, useSidebar } from "../api";
import { attempt, Button, Callout, Card, Empty, Group, SettingsPage } from "../kit";
import { useModels } from "../models/models";
import { newAgent } from "../sidebar/actions";
import { AgentRow, ChatRow } from "../sidebar/rows";
import { GROUPS, type GroupName, groupOf, newestFirst } from "../sidebar/status";
import { newChatHere } from "./moves";
import { paths } from "./routes";
import { TopBar } from "./TopBar";

const RECENT = 6;

export function Home() {
  const { agents, chats } = useSidebar();
  const models = useModels().data;
  const rows = [...agents.filter((agent) => !agent.archived), ...chats].sort(newestFirst);
  const within = (name: GroupName) =>
    rows
      .filter((row) => groupOf(row) === name)
      .filter((row, at) => name !== "Done" || row.unread || at < RECENT);
  const starts = (
    <>
      <Button icon={BotMessageSquare} onClick={() => attempt(newAgent())}>
        New agent
      </Button>
      <Button icon={SquarePen} onClick={newChatHere}>
        New chat
      </Button>
    </>
  );
  return (
    <>
      <TopBar>
        <h1>Overview</h1>
      </TopBar>
      <SettingsPage
        title={headline(within("Needs you").length, within("Working").length)}
        actions={rows.length > 0 && starts}
      >
        {models && !models.default && (
          <Callout tone="warning" icon={Plug}>
            No model is connected, so nothing can run yet.{" "}
            <Link href={paths.settings("models")}>Connect a model</Link>
          </Callout>
        )}
        {GROUPS.map((name) => (
          <Listed key={name} name={name} rows={within(name)} />
        ))}
        {!rows.length && (
          <Card>
            <Empty icon={Coffee} title="Nothing is going on yet" action={starts}>
              What your agents and chats are doing shows here.
            </Empty>
          </Card>
        )}
      </SettingsPage>
    </>
  );
}

function headline(needing: number, working: number): string {
  if (needing) return needing === 1 ? "One thing needs you" : `${needing} things need you`;
  return working ? "Work is under way" : "All quiet";
}

function Listed({ name, rows }: { name: GroupName; rows: (Agent | Chat)[] }) {
  const { projects } = useSidebar();
  return (
    rows.length > 0 && (
      <Group title={name}>
        <ul className="card overview">
          {rows.map((row) =>
            "needsYou" in row ? (
              <AgentRow key={row.chat} agent={row} />
            ) : (
              <ChatRow
                key={row.chat}
                chat={row}
                place={projects.find((each) => each.project === row.project)?.name}
              />
            ),
          )}
        </ul>
      </Group>
    )
  );
}
