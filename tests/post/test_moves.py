"""What follows an agent that moves."""

import re

import httpx2

from tests.post.crew import ask, tell
from tests.post.test_webhooks import Hook
from tests.support.host import eventually
from tests.support.model_server import Hold, call, say


def moved(host, agent, to):
    host.call("move_agent", agent=agent, to=to.name)
    eventually(lambda: agent not in str(host.call("agents", machine=host.name)), "the copy to go")
    eventually(lambda: not to.call("agent", agent=agent, machine=to.name)["move"], "it to settle in")


def not_moved(host, name):
    """As a window of that machine hears it."""
    with host.watch("watch_sidebar") as sidebar:
        rows = (row for page in sidebar.until(lambda page: not page["more"]) for row in page["agents"])
        return next((each["notMoved"] for each in rows if each["name"] == name), None)


def test_its_chats_report_to_its_new_machine_and_keep_its_limits(crew, hub, server, laptop):
    own = crew.add(laptop, "Ada")
    laptop.call("set_limits", agent="Ada", dayTokens=10_000_000)
    laptop.model.script(near := Hold("Near is done."), when="The near job.")
    server.model.script(far := Hold("Far is done."), when="The far job.")
    jobs = say(
        "",
        call("Delegate", project="Scratch", prompt="The near job.", title="Near"),
        call("Delegate", project="Scratch", prompt="The far job.", title="Far", machine="server"),
        usage=(30_000, 0, 0, 0),
    )
    started = re.findall(r'"chat": "(\w+)"', crew.do(laptop, "Ada", jobs))
    assert near.reached.wait(60) and far.reached.wait(60)
    crew.machines.cut(server)

    moved(laptop, "Ada", hub)

    hub.until(own, lambda detail: detail["team"]["waitingOn"] == 2)
    eventually(lambda: not_moved(laptop, "Ada") == [started[1]])
    listed = crew.do(hub, "Ada", call("Sessions"))
    assert "'Near' is running, on laptop" in listed and re.search(
        rf"'Far' is unreachable.*not moved yet \(lookout handoff {started[1]} --to Ada --on server", listed
    )
    assert f"lookout handoff {started[1]} --to Ada --on server" in str(hub.model.requests[-1].items)
    eventually(lambda: hub.call("limits", agent="Ada")["today"]["tokens"] > 30_000)

    near.release()
    crew.heard("Ada", "Near is done.")
    far.release()
    server.settled(started[1])  # Its news is addressed to the machine that Ada has left.
    crew.machines.mend(server)
    crew.heard("Ada", "Far is done.")
    crew.at_rest()
    assert len([each for each in hub.entries(own, "notice") if each["topic"] == "news"]) == 2
    assert hub.call("check", chat=own)["team"]["waitingOn"] == 0
    assert "not moved yet" not in crew.do(hub, "Ada", call("Sessions"))
    eventually(lambda: not_moved(laptop, "Ada") == [])

    hub.call("pause", agent="Ada")
    for host, chat in zip((laptop, server), started, strict=True):
        host.until(chat, lambda detail: detail["team"]["paused"] == "Ada is paused.")


def test_mail_answers_and_webhook_events_are_sent_on(crew, hub, server, laptop):
    crew.add(laptop, "Ada")
    crew.add(server, "Bo", answer := Hold("Forty-two."))
    crew.add(server, "Cy")
    with httpx2.Client(trust_env=False, timeout=60) as client:
        hook = Hook(laptop, client)
        eventually(lambda: hook.send(server, "before") != 404)
        crew.heard("Ada", "<before>")
        crew.do(laptop, "Ada", ask("Bo", "How many?"))
        assert answer.reached.wait(60)
        crew.machines.cut(server)
        answer.release()
        crew.do(server, "Cy", tell("Ada", "To your old address."))
        assert hook.send(server, "during") == 202

        moved(laptop, "Ada", hub)
        crew.machines.mend(server)
        assert [hook.send(laptop, id) for id in ("before", "after")] == [200, 202]

    for words in ("Forty-two.", "To your old address.", "<during>", "<after>"):
        crew.heard("Ada", words)
    crew.at_rest()
    assert sorted(crew.read(hub, "Ada")) == ["Forty-two.", "To your old address."]
    assert hub.call("check", chat=crew.chats["Ada"])["team"]["waitingFor"] == []
