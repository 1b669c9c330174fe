"""Messages between agents on different machines, and the guards on them."""

import shutil
import sqlite3
from contextlib import closing

from tests.post.crew import Crew, ask, full_of_mail, tell
from tests.support.host import eventually
from tests.support.model_server import Hold, call, say


def relay(to):
    """An agent that passes every message on, for ever."""
    return [lambda seen: tell(to, "Pass it on.") if "Pass it on" in seen.last else ""] * 200


def conversation_on(host, opening, state):
    def found():
        listed = host.call("agent_activity")["conversations"]
        return next((each for each in listed if opening in each["opening"] and each["state"] == state), None)

    return eventually(found, f"a {state} conversation on {host.name}")


def test_an_ask_waits_for_a_machine_that_is_off_and_its_answer_comes_back(crew, hub, server, laptop):
    chat = crew.add(laptop, "Ada", section="Docs", description="Writes.")
    crew.add(server, "Bo", answer := Hold("Forty-two."), section="Docs", description="Counts.")
    server.kill()
    crew.offline(server, laptop)

    assert "server, is offline" in crew.do(laptop, "Ada", ask("bo", "How many?"))
    assert f"- Bo (id {crew.ids['Bo']}): Counts." in crew.seen("Ada")[0].system
    assert laptop.settled(chat)["team"]["waitingFor"][0]["name"] == "Bo"
    assert [each["name"] for each in laptop.call("waiting_mail")["machines"] if not each["online"]] == [
        "server"
    ]
    assert "for server, which is offline" in laptop.cli("doctor").stdout
    conversation_on(hub, "How many?", "live")

    crew.posted(laptop)
    laptop.kill()  # The two are never up together.
    server.start()
    assert "'Ada', not the user, asks this" in crew.heard("Bo", "How many?").last
    answer.release()
    eventually(lambda: conversation_on(hub, "How many?", "live")["messages"] == 2)
    crew.posted(server)
    server.kill()
    laptop.start()

    assert "the answer of the agent 'Bo'" in crew.heard("Ada", "Forty-two.").last
    whole = conversation_on(hub, "How many?", "done")
    messages = hub.call("agent_messages", conversation=whole["conversation"])["messages"]
    assert [(each["kind"], each["state"]) for each in messages] == [("ask", "answered"), ("reply", "sent")]
    assert laptop.settled(chat)["team"]["waitingFor"] == []


def test_a_machine_with_too_much_waiting_is_sent_nothing_new(crew, hub, server, laptop):
    for host, name in ((laptop, "Ada"), (server, "Bo"), (hub, "Cy")):
        crew.add(host, name)
    crew.do(laptop, "Ada", tell("Bo", "First."))
    crew.heard("Bo", "First.")
    with full_of_mail(laptop, server):
        assert "64 MB of mail already waits for server" in crew.do(laptop, "Ada", tell("Bo", "Too much."))
        crew.do(laptop, "Ada", tell("Cy", "Elsewhere."))
        crew.heard("Cy", "Elsewhere.")

    crew.do(laptop, "Ada", tell("Bo", "Last."))
    crew.heard("Bo", "Last.")
    assert crew.read(server, "Bo") == ["First.", "Last."]
    assert "Elsewhere." not in str(server.call("agent_activity"))


def test_an_answer_returns_to_the_routines_chat_that_asked(crew, server, laptop):
    own = crew.add(laptop, "Ada", ask("Bo", "Any news?"), "", "Noted.")
    crew.add(server, "Bo", "None today.")
    given = {"name": "Watch", "prompt": "Ask Bo.", "schedule": {"cron": "0 0 1 1 *"}, "runsIn": "own"}
    laptop.call("run_routine", routine=laptop.call("create_routine", agent="Ada", **given)["routine"])

    assert "Ask Bo." in str(crew.heard("Ada", "None today.").items)
    assert laptop.entries(own, "message") == []


def test_an_ask_whose_copy_came_ahead_of_it_is_not_taken_for_read(crew, server, laptop):
    crew.add(laptop, "Ada")
    chat = crew.add(server, "Bo", "To the user.", "Forty-two.")
    crew.machines.cut(laptop)
    crew.do(laptop, "Ada", ask("Bo", "How many?"))
    laptop.kill()
    with closing(sqlite3.connect(laptop.home / "lookout.db")) as db, db:  # As if it died between the two.
        [letter] = db.execute("DELETE FROM outgoing_post WHERE kind = 'letter' RETURNING *").fetchall()
    laptop.proxy.mend()
    laptop.start()
    id = conversation_on(server, "How many?", "live")["conversation"]

    server.say(chat, "Hello.")
    assert server.call("agent_messages", conversation=id)["messages"][0]["toTurn"] is None

    laptop.kill()
    with closing(sqlite3.connect(laptop.home / "lookout.db")) as db, db:
        db.execute("INSERT INTO outgoing_post VALUES (?, ?, ?, ?, ?)", letter)
    laptop.start()
    crew.heard("Ada", "Forty-two.")


def test_nothing_is_lost_doubled_or_reordered_whatever_fails(crew, hub, server, laptop):
    crew.add(laptop, "Ada")
    crew.add(server, "Bo")
    sent = []

    def send(size=1):
        texts = [f"{len(sent) + n}{'.' * size}" for n in range(3)]
        sent.extend(texts)
        crew.do(laptop, "Ada", *(tell("Bo", text) for text in texts))

    def lose_the_planes_mail():
        server.kill()
        send()
        hub.call("stop_plane")
        [stream] = hub.home.rglob("streams/lookout-mail")
        shutil.rmtree(stream)
        hub.call("start_plane")
        server.start()

    send(300_000)
    crew.at_rest()
    server.call("start_over", agent="Bo")
    crew.chats["Bo"], sent[:] = server.call("agent", agent="Bo")["chat"], []
    for fail in (
        crew.machines.kill_plane,
        lambda: (server.proxy.cut(), send(), server.proxy.mend()),
        lambda: (laptop.proxy.cut(), send(), laptop.restart(), laptop.proxy.mend()),
        server.restart,
        lose_the_planes_mail,
    ):
        send()
        fail()
    send()

    crew.at_rest()
    assert crew.read(server, "Bo") == sent


def test_a_ring_over_two_machines_and_a_restart_has_one_count_and_one_notice(crew, hub, server, laptop):
    first = crew.add(laptop, "A", *relay("B"))
    crew.add(laptop, "B", *relay("C"))
    crew.add(server, "C", *relay("A")[:2], midway := Hold(""), *relay("A"))
    laptop.call("steer", chat=first, message="Pass it on.")
    assert midway.reached.wait(60)
    server.restart()

    held = conversation_on(hub, "Pass it on", "held")
    crew.at_rest()

    assert [conversation_on(each, "Pass it on", "held")["messages"] for each in crew.hosts] == [11] * 3
    assert server.call("agent", agent="C")["status"] == "Held with B"
    for host in crew.hosts:
        host.advance(6)
    crew.at_rest()
    for host in crew.hosts:
        titles = [each["title"] for each in host.call("notifications")["notifications"]]
        assert [title for title in titles if "held" in title] == ["C is held with B"]

    hub.call("resume_conversation", conversation=held["conversation"])
    eventually(lambda: conversation_on(hub, "Pass it on", "held")["messages"] == 22)
    crew.at_rest()
    hub.call("dismiss_conversation", conversation=held["conversation"])
    crew.at_rest()
    assert [conversation_on(each, "Pass it on", "done")["messages"] for each in crew.hosts] == [22] * 3
    assert {each["state"] for each in server.call("agents", machine="server")["agents"]} == {"done"}


def test_real_work_between_volleys_counts_on_the_other_machine_too(crew, hub, server, laptop):
    def working(seen):
        return say("", call("Glob", pattern="*"), tell("A", "Volley.")) if "Volley" in seen.last else ""

    crew.add(server, "B", *[working] * 50)
    chat = crew.add(laptop, "A", *[lambda seen: tell("B", "Volley.") if "Volley" in seen.last else ""] * 50)
    laptop.call("steer", chat=chat, message="Volley.")

    conversation_on(hub, "Volley", "held")
    crew.at_rest()
    held = conversation_on(hub, "Volley", "held")
    assert held["messages"] == 11
    hub.call("dismiss_conversation", conversation=held["conversation"])


def test_stopping_a_conversation_stops_it_on_every_machine(crew, hub, server, laptop):
    crew.add(laptop, "Ada")
    chat = crew.add(server, "Bo", working := Hold(), "Finished after all.")
    crew.do(laptop, "Ada", tell("Bo", "A long job."))
    assert working.reached.wait(60)
    id = conversation_on(hub, "A long job", "live")["conversation"]

    hub.call("stop_conversation", conversation=id)
    assert working.abandoned.wait(60)
    server.until(chat, lambda detail: detail["state"] == "stopped")

    conversation_on(laptop, "A long job", "stopped")
    laptop.call("resume_conversation", conversation=id)
    server.until(chat, lambda detail: detail["reply"] == "Finished after all.")


def test_an_ask_to_an_agent_that_went_meanwhile_is_answered_with_why(crew, server, laptop):
    crew.add(laptop, "Ada")
    for name in ("Bo", "Cy"):
        crew.add(server, name)
    crew.machines.cut(laptop)
    crew.do(laptop, "Ada", ask("Bo", "There?"), ask("Cy", "There?"))
    server.call("delete_agent", agent="Bo")
    server.call("archive_agent", agent="Cy")
    crew.machines.mend(laptop)

    crew.heard("Ada", "Bo couldn't answer: it was deleted")
    crew.heard("Ada", "Cy couldn't answer: Cy is archived")
    with laptop.watch("watch_sidebar") as sidebar:  # Its row travels apart from the answer.
        sidebar.until(lambda update: any(row["archived"] for row in update["agents"] if row["name"] == "Cy"))
    assert "Cy is archived" in crew.do(laptop, "Ada", ask("Cy", "Now?"))


def test_waiting_mail_survives_a_change_of_key_and_returns_from_a_removed_machine(machines):
    hub, server, old = machines.start("hub", "server", "old")
    crew = Crew(machines, [hub, server, old])
    crew.add(hub, "Ada")
    crew.add(server, "Bo", "To the old key.", "To the new key.")
    crew.add(old, "Cy")
    server.kill()
    old.kill()
    crew.do(hub, "Ada", ask("Bo", "Before."), ask("Cy", "Anyone?"))

    hub.call("remove_machine", name="old")
    crew.heard("Ada", "Cy couldn't answer")
    crew.do(hub, "Ada", ask("Bo", "After."))
    crew.posted(hub)
    hub.kill()
    server.start()
    crew.heard("Bo", "Before.")
    hub.start()

    crew.hosts.remove(old)
    crew.heard("Ada", "To the new key.")
    crew.at_rest()
    assert crew.read(server, "Bo") == ["Before.", "After."]
    assert crew.read(hub, "Ada") == ["To the old key.", "To the new key."]

    late = machines.join(machines.make("late"))
    eventually(lambda: conversation_on(late, "After.", "done")["messages"] == 2)
