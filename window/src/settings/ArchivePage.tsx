import { Archive, MessageSquare } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import { Avatar } from "../agents/Avatar";
import { call, useCall, useSidebar } from "../api";
import {
  attempt,
  Button,
  Card,
  Empty,
  Group,
  Loaded,
  type MenuItem,
  MoreMenu,
  moment,
  Row,
  SettingsPage,
} from "../kit";
import { paths } from "../shell";
import { agentMenu, chatMenu } from "../sidebar/menus";

const PAGE = 50;
const MOST = 2000;

export function ArchivePage() {
  const { agents, projects } = useSidebar();
  const [limit, setLimit] = useState(PAGE);
  const answer = useCall(
    "fleet",
    { archived: true, limit },
    { refreshOn: ["projects", "unlisted"], keep: true },
  );
  const archived = agents.filter((agent) => agent.archived);
  const projectName = (id: string | null) => projects.find((each) => each.project === id)?.name;
  return (
    <SettingsPage
      title="Archive"
      description="What you put away. Nothing here runs, and search still finds it."
    >
      <Group title="Agents">
        <Card>
          {archived.map((agent) => (
            <Row
              key={agent.agent}
              leading={<Avatar agent={agent} />}
              title={<Link href={paths.agent(agent.agent)}>{agent.name}</Link>}
              description={agent.description}
            >
              <Moves
                name={agent.name}
                items={agentMenu(agent)}
                restore={() => call("archive_agent", { agent: agent.agent, restore: true })}
              />
            </Row>
          ))}
          {!archived.length && <Empty icon={Archive} title="No archived agents" />}
        </Card>
      </Group>
      <Group title="Chats">
        <Card>
          <Loaded answer={answer}>
            {({ chats }) =>
              chats.length ? (
                chats.map((chat) => (
                  <Row
                    key={chat.chat}
                    icon={MessageSquare}
                    title={<Link href={paths.chat(chat.chat)}>{chat.title}</Link>}
                    description={[projectName(chat.project), moment(chat.updated)]
                      .filter(Boolean)
                      .join(" · ")}
                  >
                    <Moves
                      name={chat.title}
                      items={chatMenu(chat)}
                      restore={() => call("archive", { chats: [chat.chat], restore: true })}
                    />
                  </Row>
                ))
              ) : (
                <Empty icon={Archive} title="No archived chats" />
              )
            }
          </Loaded>
        </Card>
        {answer.data?.more && limit < MOST && (
          <Button variant="ghost" busy={answer.loading} onClick={() => setLimit(limit + PAGE)}>
            Show older
          </Button>
        )}
      </Group>
    </SettingsPage>
  );
}

function Moves({ name, items, restore }: { name: string; items: MenuItem[]; restore(): unknown }) {
  return (
    <>
      <Button aria-label={`Restore ${name}`} onClick={() => attempt(restore)}>
        Restore
      </Button>
      <MoreMenu of={name} items={items} />
    </>
  );
}
