// The service worker's part in notifications: shows what the host pushes, and opens the chat on a click.

async function show({ id, title, body, path, withdraws }) {
  // A browser takes the subscription away from a site whose push shows nothing, so a withdrawal quietly
  // replaces what it withdraws, and then closes itself.
  await self.registration.showNotification(title, {
    body,
    tag: id,
    icon: "/icon-192.png",
    data: path,
    silent: withdraws,
  });
  if (withdraws) for (const each of await self.registration.getNotifications({ tag: id })) each.close();
}

async function open(path) {
  const url = new URL(path, self.location.origin);
  if (url.origin !== self.location.origin) return;
  const windows = await self.clients.matchAll({ type: "window" });
  const there = windows.find((each) => new URL(each.url).pathname === url.pathname);
  const client = there ?? (await windows[0]?.navigate(url).catch(() => null));
  await (client ? client.focus() : self.clients.openWindow(url));
}

self.addEventListener("push", (event) => event.waitUntil(show(event.data.json())));

self.addEventListener("notificationclick", (event) => {
  event.notification.close();
  event.waitUntil(open(event.notification.data));
});
