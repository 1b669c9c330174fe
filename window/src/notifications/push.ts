/** Web Push for this browser. */

import { call } from "../api";
import { Refused } from "../api/call";

/** Why this browser can't take notifications, if it can't. */
export function obstacle(): string | null {
  if (!isSecureContext) return "This needs an HTTPS address. Set one under Devices.";
  if (!("PushManager" in window && "Notification" in window && "serviceWorker" in navigator))
    return "This browser takes none. On an iPhone or iPad, add Lookout to the Home Screen and open it there.";
  if (Notification.permission === "denied")
    return "They are blocked. Allow them in this site's browser settings.";
  return null;
}

export async function subscribe(): Promise<void> {
  // First, since Safari asks only straight after a tap.
  if ((await Notification.requestPermission()) !== "granted")
    throw refusal("The browser didn't allow notifications.", "Allow them for this site, then try again.");
  const { key } = await call("push_key", {});
  const { pushManager } = await navigator.serviceWorker.ready;
  await unsubscribe(); // One that was made with another key would be in the way.
  const subscription = await pushManager
    .subscribe({ userVisibleOnly: true, applicationServerKey: key })
    .catch(() => {
      throw refusal(
        "The browser couldn't reach its push service.",
        "Check that it is online and that push messaging is on.",
      );
    });
  const { p256dh = "", auth = "" } = subscription.toJSON().keys ?? {};
  await call("subscribe_push", { endpoint: subscription.endpoint, p256dh, auth });
}

export async function unsubscribe(): Promise<void> {
  const registration = await navigator.serviceWorker?.getRegistration();
  await (await registration?.pushManager?.getSubscription())?.unsubscribe();
}

function refusal(message: string, next: string): Refused {
  return new Refused({ code: "no_push", message, next });
}
