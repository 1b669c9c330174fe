/** A connector's sign-in while it is under way; and the form for a server that lets no app register itself. */

import { useEffect, useState } from "react";
import { Refused } from "../api";
import type { ConnectorRow } from "../api/operations.gen";
import { Button, Card, CopyButton, Field, Form, Input } from "../kit";
import { signIn } from "./actions";
import { forgetFailure, SignInProgress, useSigningIn } from "./BrowserSignIn";
import type { Owner } from "./reading";

interface Props {
  row: ConnectorRow;
  owner: Owner;
}

export function SignInButton({ row, owner, short }: Props & { short?: boolean }) {
  const going = useSigningIn(row.key);
  if (going?.started) return null;
  return (
    <Button size="sm" variant="primary" busy={going && !going.failed} onClick={() => signIn(row, owner)}>
      <span className="truncate">{short ? "Sign in" : `Sign in to ${row.name}`}</span>
    </Button>
  );
}

export function SigningIn({ row, owner }: Props) {
  const failed = useSigningIn(row.key)?.failed;
  const [client, setClient] = useState({ clientId: "", clientSecret: "" });
  useEffect(() => () => forgetFailure(row.key), [row.key]);
  if (!(failed instanceof Refused && failed.code === "client_needed")) {
    return <SignInProgress subject={row.key} name={row.name} />;
  }
  const redirect = String(failed.details.redirectUri);
  const bound = (name: keyof typeof client) => ({
    value: client[name],
    spellCheck: false,
    onChange: (event: { target: { value: string } }) => setClient({ ...client, [name]: event.target.value }),
  });
  const run = () => signIn(row, owner, { ...client, clientSecret: client.clientSecret.trim() || undefined });
  return (
    <Card padded>
      <Form action="Sign in with this client" submit={{ run }} disabled={!client.clientId.trim()}>
        <p className="connector-words">{failed.message} Register one there, with this redirect URI:</p>
        <div className="inline">
          <code className="connector-words">{redirect}</code>
          <CopyButton text={redirect} label="Copy redirect URI" />
        </div>
        <Field label="Its client ID">
          <Input {...bound("clientId")} />
        </Field>
        <Field label="Its client secret" hint="If it has one.">
          <Input type="password" {...bound("clientSecret")} />
        </Field>
      </Form>
    </Card>
  );
}
