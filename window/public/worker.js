// The service worker. It stores nothing: a page always comes from the host, so it is never stale, and
// calls and watches don't pass through here. When the host can't be reached it shows a page that waits.

importScripts("/push.js");

const WAITING = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<meta http-equiv="refresh" content="5">
<title>Lookout</title>
<main style="max-width: 22em; margin: 30vh auto; font: 15px/1.5 system-ui; text-align: center">
<h1 style="font-size: 24px">Waiting for Lookout</h1>
<p>Check that its machine is on and that this device is online. This page carries on by itself.</p>
</main>`;

self.addEventListener("install", () => self.skipWaiting());
self.addEventListener("activate", (event) => event.waitUntil(self.clients.claim()));

self.addEventListener("fetch", (event) => {
  if (event.request.mode !== "navigate") return;
  const waiting = () => new Response(WAITING, { headers: { "Content-Type": "text/html" } });
  event.respondWith(fetch(event.request).catch(waiting));
});
