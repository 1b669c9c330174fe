import {
  Check,
  KeyRound,
  LogIn,
  type LucideIcon,
  Mail,
  MapPin,
  Plus,
  Replace,
  Trash2,
  Unlink,
  X,
} from "lucide-react";
import { useState } from "react";
import { call } from "../api";
import type { Gmail, GmailAccount } from "../api/operations.gen";
import { Activity } from "../connectors/Activity";
import { SignInProgress } from "../connectors/BrowserSignIn";
import { useConnector } from "../connectors/reading";
import { Tools } from "../connectors/Tools";
import { Where } from "../connectors/Where";
import {
  attempt,
  Badge,
  Button,
  Card,
  confirm,
  Dialog,
  Empty,
  Group,
  Loaded,
  MoreMenu,
  openDialog,
  Row,
  SettingsPage,
  Switch,
} from "../kit";
import { ClientSetup } from "./ClientSetup";
import { link, SIGN_IN, unlink, useGmail } from "./linking";
import { Training } from "./Training";
import "./gmail.css";

export function GmailPage() {
  return (
    <SettingsPage title="Gmail" description="Your mail, through a Google sign-in that is yours alone.">
      <Loaded answer={useGmail()}>
        {(gmail) => (
          <>
            <div className="gmail-abilities">
              <Abilities title="Can" icon={Check} lines={gmail.can} />
              <Abilities title="Can't" icon={X} lines={gmail.cant} />
            </div>
            {(gmail.clientId || gmail.accounts.length > 0) && <Accounts {...gmail} />}
            {gmail.accounts.length > 0 && <Activity of="official/gmail/" />}
            <Client {...gmail} />
            <Training />
          </>
        )}
      </Loaded>
    </SettingsPage>
  );
}

function Abilities({ title, icon: Icon, lines }: { title: string; icon: LucideIcon; lines: string[] }) {
  return (
    <Group title={title}>
      <ul>
        {lines.map((line) => (
          <li key={line}>
            <Icon size={14} aria-hidden />
            {line}
          </li>
        ))}
      </ul>
    </Group>
  );
}

function Accounts({ accounts, clientId }: Gmail) {
  const another = accounts.length > 0 && (
    <Button icon={Plus} disabled={!clientId} onClick={() => link()}>
      Link another account
    </Button>
  );
  const first = (
    <Button variant="primary" icon={Plus} onClick={() => link()}>
      Add
    </Button>
  );
  return (
    <Group title="Accounts" actions={another}>
      <SignInProgress subject={SIGN_IN} name="Google" />
      <Card>
        {accounts.map((account) => (
          <Account key={account.id} account={account} />
        ))}
        {!accounts.length && (
          <Empty icon={Mail} title="No account yet" action={first}>
            Google warns that the app is unverified. It is the one that you made.
          </Empty>
        )}
      </Card>
    </Group>
  );
}

function Account({ account: { id, key, email, why } }: { account: GmailAccount }) {
  const connector = useConnector(key).data;
  const open = () => openDialog((close) => <AccountDialog {...{ email, close }} connector={key} />);
  const items = [
    { label: "Where it runs", icon: MapPin, onSelect: open },
    { label: "Sign in again", icon: LogIn, onSelect: () => link(id) },
    { label: "Unlink", icon: Unlink, danger: true, onSelect: () => unlink(email) },
  ];
  const where = connector && (connector.everywhere ? "Everywhere" : "In chosen projects and agents");
  return (
    <div className="gmail-account">
      <Row title={email} description={why ?? where}>
        <Badge tone={why ? "warning" : "success"}>{why ? "Needs sign-in" : "Connected"}</Badge>
        {why && (
          <Button size="sm" onClick={() => link(id)}>
            Sign in again
          </Button>
        )}
        <Button size="sm" onClick={open}>
          Tools
        </Button>
        {connector && (
          <Switch
            checked={connector.on}
            onChange={(on) => attempt(call("switch_connector", { connector: key, on }))}
          />
        )}
        <MoreMenu of={email} items={items} />
      </Row>
    </div>
  );
}

function AccountDialog({ email, connector, close }: { email: string; connector: string; close(): void }) {
  return (
    <Dialog title={email} onClose={close}>
      <Loaded answer={useConnector(connector)}>
        {(detail) => (
          <>
            <Where connector={detail} />
            <Tools connector={detail} />
          </>
        )}
      </Loaded>
    </Dialog>
  );
}

function Client({ clientId, steps }: Gmail) {
  const [replacing, setReplacing] = useState(false);
  async function remove() {
    const body =
      "Linked accounts go on working. You will need a client to link another, or to sign in again.";
    if (await confirm({ title: "Remove the OAuth client?", body, action: "Remove", danger: true })) {
      await call("remove_gmail_client", {});
    }
  }
  if (!clientId || replacing) {
    return (
      <Group
        title="Set up your OAuth client"
        description="Once, in Google Cloud. It is free, and serves every account."
      >
        <ClientSetup steps={steps} close={clientId ? () => setReplacing(false) : undefined} />
      </Group>
    );
  }
  const items = [
    { label: "Replace", icon: Replace, onSelect: () => setReplacing(true) },
    { label: "Remove", icon: Trash2, danger: true, onSelect: remove },
  ];
  return (
    <Group title="OAuth client">
      <Card>
        <Row icon={KeyRound} title="Your own client" description={clientId}>
          <MoreMenu of="the OAuth client" items={items} />
        </Row>
      </Card>
    </Group>
  );
}
