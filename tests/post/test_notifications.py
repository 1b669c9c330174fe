"""A notification reaches each of the user's channels once, whichever machine raised it."""

import json
from concurrent.futures import ThreadPoolExecutor

from tests.notifications.rig import GRACE, Service
from tests.post.crew import tell
from tests.support.host import eventually


def services_on(host):
    return [
        (each["channel"], each["enabled"])
        for each in host.call("channels")["channels"]
        if each["kind"] == "apprise"
    ]


def test_a_servers_notification_reaches_a_service_while_the_laptop_sleeps_and_its_desktop_later(
    crew, hub, server, laptop
):
    chat = crew.add(server, "Bo")
    with Service() as service:
        url = f"json://{service.address}/hook"
        crew.machines.cut(hub)
        for host in (laptop, hub):  # The same service, added twice.
            host.call("add_channel", url=url, name="Phone")
        crew.machines.mend(hub)
        eventually(
            lambda: (
                len(services_on(hub)) == 1 and services_on(hub) == services_on(laptop) == services_on(server)
            )
        )
        service.posts.clear()
        laptop.kill()

        crew.do(server, "Bo", tell("user", "The disk is nearly full."))
        server.settled(chat)
        server.advance(GRACE)

        [(_, body)] = eventually(lambda: service.posts)
        assert "nearly full" in json.loads(body)["message"] and f"/chat/{chat}" in json.loads(body)["message"]
        laptop.start()
        eventually(lambda: [each for each in laptop.desktop.calls() if "nearly full" in str(each)])
        crew.at_rest()
        assert (len(service.posts), str(laptop.desktop.calls()).count("nearly full")) == (1, 1)
        assert laptop.call("notifications")["notifications"][0]["chat"] == chat
        assert not any(url.encode() in file.read_bytes() for file in server.home.glob("lookout.db*"))

        [(channel, _)] = services_on(server)
        server.call("configure_channel", channel=channel, enabled=False)
        eventually(lambda: services_on(laptop) == [(channel, False)])
        laptop.call("remove_channel", channel=channel)
        eventually(lambda: not any(map(services_on, crew.hosts)))


def test_a_conversation_notifies_once_in_five_minutes_even_from_two_machines_at_once(crew, server, laptop):
    def states():
        found = (each for host in (server, laptop) for each in host.call("notifications")["notifications"])
        return sorted({(each["body"], each["state"]) for each in found if "Both saw" in each["body"]})

    def sent():
        return [body for body, state in states() if state == "sent"]

    def pass_time(seconds):
        with ThreadPoolExecutor() as pool:
            list(pool.map(lambda host: host.advance(seconds), crew.hosts))

    crew.add(laptop, "Ada")
    crew.add(server, "Bo", tell("user", "Both saw it, says Bo."), "")
    crew.do(laptop, "Ada", tell("Bo", "Look."), tell("user", "Both saw it, says Ada."))
    eventually(lambda: len(dict(states())) == 2)

    pass_time(GRACE)
    eventually(sent)
    crew.at_rest()
    pass_time(200)
    crew.at_rest()
    assert len(sent()) == 1
    pass_time(200)
    eventually(lambda: len(sent()) == 2)
