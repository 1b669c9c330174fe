/** What the user does about a connector that needs a look, from wherever it is listed. */

import { call } from "../api";
import type { ConnectorRow } from "../api/operations.gen";
import { attempt, confirm } from "../kit";
import { signInWithBrowser } from "./BrowserSignIn";
import { about, type Owner } from "./reading";

export function signIn(
  row: ConnectorRow,
  owner: Owner,
  client: { clientId?: string; clientSecret?: string } = {},
) {
  return signInWithBrowser(row.key, (origin) =>
    call("sign_in_connector", { ...about(row, owner), origin, ...client }),
  );
}

/** The fingerprint is of what was shown, so an entry that changed meanwhile is refused. */
export async function trust(row: ConnectorRow, owner: Owner): Promise<void> {
  if (row.overrides) {
    const title = `Use this ${row.id} in place of yours?`;
    const body = `You have a connector with the same ID. Here, this one takes its place, and yours shows Overridden.`;
    if (!(await confirm({ title, body, action: "Trust and override" }))) return;
  }
  await call("trust_connector", {
    ...about(row, owner),
    fingerprint: row.fingerprint,
    override: row.overrides,
  });
  attempt(call("test_connector", about(row, owner)));
}
