/** Settings › Notifications: where they go, a test, and the latest ones. */

import { BellOff, Monitor, Plus, Send, Smartphone, Trash2, Webhook } from "lucide-react";
import { useState } from "react";
import { call, useAction, useCall } from "../api";
import type { Channel, TestOutcome, Notification as Told } from "../api/operations.gen";
import {
  age,
  attempt,
  Badge,
  Button,
  Card,
  confirm,
  Empty,
  Group,
  Loaded,
  MoreMenu,
  moment,
  openDialog,
  Refusal,
  Row,
  SettingsPage,
  Switch,
} from "../kit";
import { navigate, paths } from "../shell/routes";
import { AddService } from "./AddService";
import { obstacle, subscribe, unsubscribe } from "./push";

const ICONS = { desktop: Monitor, push: Smartphone, apprise: Webhook };
const FATES: Record<Told["state"], string | null> = {
  sent: null,
  waiting: "About to go",
  seen: "Already read",
  replaced: "Replaced",
  withdrawn: "No longer waits",
};

export function NotificationsPage() {
  return (
    <SettingsPage
      title="Notifications"
      description="You hear when your turn's reply lands, a chat has a question, an agent messages you, or something fails. Never for a chat you are reading, and at most once in five minutes for one conversation."
    >
      <Channels />
      <Recent />
    </SettingsPage>
  );
}

function Channels() {
  const answer = useCall("channels", {}, { refreshOn: ["channel", "devices"] });
  const here = useCall("devices", {}).data?.devices.find((each) => each.current)?.id;
  const [outcomes, setOutcomes] = useState<TestOutcome[]>([]);
  const test = useAction(async () => {
    setOutcomes([]);
    setOutcomes((await call("send_test_notification", {})).results);
  });
  const turnOn = useAction(subscribe);
  const inTheWay = obstacle();
  const anyOn = answer.data?.channels.some((each) => each.enabled);
  const actions = (
    <>
      <Button icon={Send} busy={test.busy} disabled={!anyOn} onClick={() => test.run()}>
        Send a test
      </Button>
      <Button icon={Plus} onClick={() => openDialog((close) => <AddService close={close} />)}>
        Add a service
      </Button>
    </>
  );
  return (
    <Group
      title="Where they go"
      description="A device, or a service such as ntfy, Telegram, Slack or mail."
      actions={actions}
    >
      <Loaded answer={answer}>
        {({ channels }) => (
          <Card>
            {here && !channels.some((each) => each.device === here) && (
              <Row icon={Smartphone} title="This device" description={inTheWay ?? "Web Push"}>
                {!inTheWay && (
                  <Button busy={turnOn.busy} onClick={() => turnOn.run()}>
                    Turn on for this device
                  </Button>
                )}
              </Row>
            )}
            {channels.map((channel) => (
              <ChannelRow
                key={channel.channel}
                channel={channel}
                isHere={channel.device === here}
                passed={outcomes.some((each) => each.channel === channel.channel && !each.problem)}
              />
            ))}
            {!here && !channels.length && <Empty icon={BellOff} title="Nowhere yet" />}
          </Card>
        )}
      </Loaded>
      <Refusal error={turnOn.error ?? test.error} />
      {outcomes.map(
        ({ channel, name, problem }) =>
          problem && (
            <Refusal key={channel} error={{ message: `The test didn't reach ${name}.`, next: problem }} />
          ),
      )}
    </Group>
  );
}

function ChannelRow({ channel, isHere, passed }: { channel: Channel; isHere: boolean; passed: boolean }) {
  const { channel: id, kind, name, shown, enabled, problem } = channel;
  async function remove() {
    const body =
      kind === "push"
        ? "It can be turned on again from that device."
        : "To use it again you will need its URL.";
    if (!(await confirm({ title: `Remove ${name}?`, body, action: "Remove", danger: true }))) return;
    if ((await attempt(call("remove_channel", { channel: id }))) && isHere) await attempt(unsubscribe);
  }
  const title = (
    <>
      {name}
      {isHere && <Badge>This device</Badge>}
      {problem ? <Badge tone="danger">Failed</Badge> : passed && <Badge tone="success">Test sent</Badge>}
    </>
  );
  const about = {
    desktop: "Even with the window closed.",
    push: `Web Push through ${shown}`,
    apprise: shown,
  };
  return (
    <Row icon={ICONS[kind]} title={title} description={problem ?? about[kind]}>
      <Switch
        checked={enabled}
        onChange={(on) => attempt(call("configure_channel", { channel: id, enabled: on }))}
      />
      {kind !== "desktop" && (
        <MoreMenu of={name} items={[{ label: "Remove", icon: Trash2, danger: true, onSelect: remove }]} />
      )}
    </Row>
  );
}

function Recent() {
  const answer = useCall("notifications", { limit: 20 }, { refreshOn: ["notification", "removed"] });
  return (
    <Group title="Recent">
      <Loaded answer={answer}>
        {({ notifications }) => (
          <Card>
            {notifications.length === 0 && <Empty icon={BellOff} title="Nothing has needed you yet" />}
            {notifications.map(({ notification, chat, page, title, body, state, at }) => (
              <Row
                key={notification}
                title={
                  <>
                    {title}
                    {FATES[state] && <Badge>{FATES[state]}</Badge>}
                  </>
                }
                description={<span className="clamp">{body}</span>}
                onClick={() => navigate(chat ? paths.chat(chat) : paths.settings(page ?? undefined))}
              >
                <span className="muted" title={moment(at)}>
                  {age(at)}
                </span>
              </Row>
            ))}
          </Card>
        )}
      </Loaded>
    </Group>
  );
}
