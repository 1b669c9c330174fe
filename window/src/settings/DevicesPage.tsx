import { KeyRound, Monitor, QrCode, Smartphone } from "lucide-react";
import { call, type OutputOf, useCall } from "../api";
import { signedOut } from "../api/call";
import {
  askForText,
  attempt,
  Badge,
  Button,
  Card,
  confirm,
  Empty,
  Group,
  Loaded,
  moment,
  openDialog,
  Row,
  SettingsPage,
  Words,
} from "../kit";
import { SignInDialog } from "./SignInDialog";

type Device = OutputOf<"devices">["devices"][number];
const FRESH = { refreshOn: ["devices"] };

export function DevicesPage() {
  const add = (
    <Button icon={QrCode} onClick={() => openDialog((close) => <SignInDialog close={close} />)}>
      Add a device
    </Button>
  );
  return (
    <SettingsPage
      title="Devices"
      description="Whatever is signed in can do all that you can, including run commands on this machine."
    >
      <Group title="Signed in" actions={add}>
        <Card>
          <Loaded answer={useCall("devices", {}, FRESH)}>
            {({ devices }) =>
              devices.length ? (
                devices.map((device) => <DeviceRow key={device.id} device={device} />)
              ) : (
                <Empty icon={Monitor} title="No devices" />
              )
            }
          </Loaded>
        </Card>
      </Group>
      <Group
        title="Reach it from a phone"
        description="Lookout listens on this machine only. Put Tailscale or a reverse proxy in front of it, and name that address here."
      >
        <Card>
          <Loaded answer={useCall("public_address", {}, FRESH)} rows={1}>
            {(addresses) => <PublicAddress {...addresses} />}
          </Loaded>
        </Card>
      </Group>
    </SettingsPage>
  );
}

function DeviceRow({ device }: { device: Device }) {
  const token = device.kind === "token";
  const icon = token ? KeyRound : /iPhone|iPad|Android/.test(device.name) ? Smartphone : Monitor;
  const used = device.current || device.seen === device.created ? "" : ` · last used ${moment(device.seen)}`;
  const title = (
    <>
      {device.name}
      {device.current && <Badge tone="accent">This device</Badge>}
    </>
  );
  return (
    <Row
      icon={icon}
      title={title}
      description={`${token ? "Token made" : "Signed in"} ${moment(device.created)}${used}`}
    >
      <Button onClick={() => attempt(revoke(device))}>{device.current ? "Sign out" : "Revoke"}</Button>
    </Row>
  );
}

async function revoke({ id, name, current }: Device) {
  const question = current
    ? {
        title: "Sign out on this device?",
        body: "You will need a new sign-in link to come back.",
        action: "Sign out",
      }
    : {
        title: `Revoke ${name}?`,
        body: "It loses access at once, and whatever it has open is closed.",
        action: "Revoke",
      };
  if (!(await confirm({ ...question, danger: true }))) return;
  await call("revoke_device", { device: id });
  if (current) signedOut.set(true);
}

function PublicAddress({ address, local }: OutputOf<"public_address">) {
  const change = () =>
    askForText({
      title: "Public address",
      description: `It must be HTTPS and forward to ${local}. Lookout checks that it does.`,
      label: "Address",
      value: address ?? "",
      action: "Check and save",
      save: (text) => call("set_public_address", { address: text }),
    });
  async function remove() {
    const body = `Devices that use ${address} can no longer reach Lookout.`;
    if (await confirm({ title: "Remove the public address?", body, action: "Remove", danger: true })) {
      await call("set_public_address", { address: null });
    }
  }
  return (
    <Row
      title="Public address"
      description={address ?? <Words text="None yet. `lookout phone` walks you through it." />}
    >
      {address && (
        <Button variant="ghost" onClick={() => attempt(remove)}>
          Remove
        </Button>
      )}
      <Button onClick={change}>{address ? "Change" : "Set address"}</Button>
    </Row>
  );
}
