import { call, Refused, useCall } from "../api";
import { signInWithBrowser } from "../connectors/BrowserSignIn";
import { confirm, toast } from "../kit";

/** The host waits for one Google sign-in at a time. */
export const SIGN_IN = "gmail";

export const useGmail = () => useCall("gmail", {}, { refreshOn: ["connectors"] });

/** With `account`, it signs in to that one again. */
export const link = (account?: string) =>
  signInWithBrowser(SIGN_IN, (origin) => call("link_gmail", { account, origin }));

export async function unlink(account: string) {
  const body = "Google withdraws Lookout's access, on every machine. Your mail isn't changed.";
  if (!(await confirm({ title: `Unlink ${account}?`, body, action: "Unlink", danger: true }))) return;
  try {
    await call("unlink_gmail", { account });
  } catch (error) {
    if (!(error instanceof Refused && error.code === "not_revoked")) throw error;
    const body = `${error.message} You can forget it here, and remove the access yourself at myaccount.google.com/connections.`;
    if (!(await confirm({ title: "Google wasn't told", body, action: "Forget it here", danger: true })))
      return;
    await call("unlink_gmail", { account, force: true });
  }
  toast(`Unlinked ${account}`);
}
