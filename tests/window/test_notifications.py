"""The Notifications settings, the service worker, and a window that is being watched."""

import json

from playwright.sync_api import expect

from tests.notifications.rig import GRACE, Service, Subscriber
from tests.support.host import eventually
from tests.support.model_server import call

# A real subscription would come from the browser maker's push service.
SUBSCRIBE = """({endpoint, ...keys}) => {
    PushManager.prototype.subscribe = async () => ({endpoint, toJSON: () => ({keys})});
    PushManager.prototype.getSubscription = async () => null;
}"""
SHOWN = "async () => (await (await navigator.serviceWorker.ready).getNotifications()).map((n) => [n.title, n.data])"


def test_channels_are_set_up_and_tested_and_a_push_is_shown_then_withdrawn(new_host, open_window, axe, repo):
    host = new_host()
    page = open_window(host, "/settings/notifications", permissions=["notifications"])
    with Service() as pushes, Service() as hook:
        device = Subscriber(pushes)
        page.evaluate(SUBSCRIBE, device.subscription)
        page.get_by_role("button", name="Turn on for this device").click()
        expect(page.get_by_text("Web Push through 127.0.0.1")).to_be_visible()
        page.get_by_role("button", name="Add a service").click()
        page.get_by_label("Apprise URL").fill(f"json://{hook.address}/secret-path")
        page.get_by_role("button", name="Add", exact=True).click()
        expect(page.get_by_text("json://••••")).to_be_visible()
        hook.statuses.append(500)
        page.get_by_role("button", name="Send a test").click()
        expect(page.get_by_text("Test sent")).to_be_visible()
        expect(page.get_by_role("alert")).to_contain_text("The test didn't reach JSON")
        axe(page)

        devtools, workers = page.context.new_cdp_session(page), []
        devtools.on(
            "ServiceWorker.workerRegistrationUpdated", lambda event: workers.extend(event["registrations"])
        )
        devtools.send("ServiceWorker.enable")
        eventually(lambda: page.evaluate("true") and workers)

        def relay(count, shown):
            """Chromium drops a push for a worker that isn't active yet, and can forget a notification that is
            listed while it is being shown. A push may come twice, so it is delivered until it holds."""
            eventually(lambda: len(pushes.posts) == count)
            data = json.dumps(device.read(pushes.posts[-1][1]))
            where = {"origin": host.url, "registrationId": workers[0]["registrationId"]}

            def holds():
                devtools.send("ServiceWorker.deliverPushMessage", where | {"data": data})
                page.wait_for_timeout(300)
                return page.evaluate(SHOWN) == shown

            eventually(holds, f"the notifications to be {shown}")

        host.model.script(call("AskUser", question="Which port?"))
        chat = host.run(repo)["chat"]
        host.advance(GRACE)
        relay(2, [["A test has a question", f"/chat/{chat}"]])
        host.call("answer", chat=chat, answer="8080")
        relay(3, [])

        page.get_by_role("button", name="A test has a question").click()
        expect(page.get_by_text("Done.").first).to_be_visible()
        host.model.script(call("AskUser", question="Which host?"))
        host.say(chat, "Go on.")
        eventually(lambda: page.evaluate("true") and not host.call("check", chat=chat)["unread"])
        host.advance(GRACE)
        assert host.call("notifications")["notifications"][0]["state"] == "seen"
