import { Link } from "wouter";
import { useCall, useSidebar } from "../api";
import { Badge, Card, Group, moment, Row } from "../kit";
import { paths } from "../shell/routes";

export function Actions() {
  const { data } = useCall("app_actions", { limit: 15 }, { refreshOn: ["apps"] });
  if (!data?.actions.length) return null;
  return (
    <Group title="Recent actions" description="What apps changed, or tried to.">
      <Card>
        {data.actions.map(({ name, tool, target, refused, at }) => (
          <Row
            key={`${at} ${tool} ${target}`}
            title={
              <>
                {tool}
                {refused && <Badge tone="warning">Refused: {refused}</Badge>}
              </>
            }
            description={
              <>
                {name} · {moment(at)}
                {target && <Target id={target} />}
              </>
            }
          />
        ))}
      </Card>
    </Group>
  );
}

function Target({ id }: { id: string }) {
  const { chats, agents, projects } = useSidebar();
  const chat = chats.find((each) => each.chat === id);
  const named = agents.find((each) => each.agent === id) ?? projects.find((each) => each.project === id);
  return <> · {chat ? <Link href={paths.chat(id)}>{chat.title}</Link> : (named?.name ?? id)}</>;
}
