"""An agent's chats on other machines."""

import json
import re

import pytest

from tests.machines.views import listed, saved
from tests.support.host import MODEL, eventually, git, make_repository
from tests.support.model_server import Hold, call, fail, say


@pytest.fixture
def app(crew, tmp_path, server, laptop):
    """One repository, under another name on each of two machines."""
    origin = make_repository(tmp_path.resolve() / "origin")
    made = {}
    for host, name in ((laptop, "app"), (server, "app-there")):
        git(tmp_path, "clone", "-q", str(origin), name)
        made[host] = host.call("create_project", folder=str(tmp_path / name), machine=host.name)
    listed(laptop, made[server]["project"])
    crew.add(laptop, "Ada", projects=["app"])
    yield made[server]
    crew.disband()
    for host in crew.hosts:
        for project in host.call("projects", machine=host.name)["projects"]:
            if not project["scratch"]:
                host.call("delete_project", project=project["project"])


def job(prompt="A job.", **given):
    return call("Delegate", prompt=prompt, **{"title": "The job", "machine": "server"} | given)


def chat_in(result):
    found = re.search(r'"chat": "(\w+)"', result)
    assert found, result
    return found[1]


def test_news_is_kept_until_the_agents_machine_takes_it(crew, app, server, laptop):
    laptop.call("set_secret", agent="Ada", name="TOKEN", value="hunter2-hunter2")
    (laptop.home / "agents" / crew.ids["Ada"] / "home" / "notes.txt").write_text("Use hunter2-hunter2 here.")
    server.model.script(working := Hold("All green."), "Tidied.", when="A job.")

    chat = chat_in(crew.do(laptop, "Ada", job(lane="ci", attachments=["notes.txt"])))

    assert laptop.settled(crew.chats["Ada"])["team"]["waitingOn"] == 1
    assert working.reached.wait(60)
    assert "Use [secret:TOKEN] here." in server.model.requests[0].last
    there = server.call("check", chat=chat)
    assert (there["project"], there["team"]["holder"]["name"]) == (app["project"], "Ada")

    listed(laptop, chat, state="running")
    assert chat in [each["chat"] for each in laptop.call("fleet")["chats"]]
    crew.machines.cut(server)
    told = crew.do(laptop, "Ada", call("Sessions"))
    assert "is unreachable, on server, which is offline (last known: it is running), lane ci" in told
    assert "gets the message when it is back" in crew.do(
        laptop, "Ada", call("Steer", to=chat, message="Tidy up.")
    )
    working.release()
    server.settled(chat)
    server.restart()
    crew.machines.mend(server)

    assert "'The job'" in crew.heard("Ada", "All green.").last
    crew.heard("Ada", "Tidied.")
    crew.at_rest()
    assert "who directs this chat" in server.model.conversation("A job.")[1].last
    assert len([each for each in laptop.entries(crew.chats["Ada"], "notice") if each["topic"] == "news"]) == 2
    assert laptop.settled(crew.chats["Ada"])["team"]["waitingOn"] == 0

    listed(laptop, chat, reply="Tidied.")
    assert "finished, on server, lane ci: Tidied." in crew.do(laptop, "Ada", call("Sessions"))
    assert "Tidied." in crew.do(laptop, "Ada", call("Sessions", chat=chat[:8]))
    assert "The lane 'ci' is the chat" in crew.do(laptop, "Ada", job(lane="ci", machine="laptop"))
    assert chat_in(crew.do(laptop, "Ada", job("More.", lane="ci", machine=None))) == chat
    crew.at_rest()
    crew.do(laptop, "Ada", call("Steer", to=chat, action="archive"))
    assert server.call("check", chat=chat)["archived"]


def test_an_agent_sees_its_merge_and_hears_of_a_worktree_on_another_machine(crew, app, server, laptop):
    server.model.script(call("Bash", command="git commit --allow-empty -qm Work"), "Made.", when="Commit it.")
    chat = chat_in(crew.do(laptop, "Ada", job("Commit it.", worktree=True)))
    crew.heard("Ada", "Made.")

    crew.do(laptop, "Ada", call("Steer", to=chat, action="merge"), call("Steer", to=chat, action="archive"))

    def told():
        return {each["topic"]: each for each in laptop.entries(crew.chats["Ada"], "notice")}

    eventually(lambda: told().keys() >= {"merged", "worktree"}, "both notices")
    assert told()["merged"]["title"] == "Merged The job into main"
    assert f"lookout/chat-{chat[:8]}" in told()["worktree"]["text"]


def test_steering_waits_for_a_machine_that_is_away_and_what_is_outdated_is_dropped(crew, app, server, laptop):
    commit = call("Bash", command="git commit --allow-empty -qm Work")
    server.model.script(commit, "Made.", when="Commit it.")
    server.model.script(working := Hold(), "Changed course.", when="A job.")
    made = chat_in(crew.do(laptop, "Ada", job("Commit it.", title="Made", worktree=True)))
    taken = chat_in(crew.do(laptop, "Ada", job("Look.", title="Taken", worktree=True)))
    busy = chat_in(crew.do(laptop, "Ada", job(title="Busy")))
    assert working.reached.wait(60)
    for chat, state in ((made, "done"), (taken, "done"), (busy, "running")):
        listed(laptop, chat, state=state)
    laptop.until(crew.chats["Ada"], lambda detail: detail["team"]["waitingOn"] == 1)
    crew.machines.cut(server)

    def steer(*actions):
        return crew.do(laptop, "Ada", say("", *(call("Steer", to=to, **given) for to, given in actions)))

    needless = steer((made, {"action": "stop"}), (made, {"action": "retry"}), (busy, {"action": "merge"}))
    assert needless.count("there is nothing to do") == 3
    waiting = steer(
        (busy, {"action": "stop"}),
        (busy, {"message": "Do it another way."}),
        (made, {"action": "configure", "on_quota": "wait"}),
        (made, {"action": "merge"}),
        (made, {"action": "archive"}),
        (taken, {"message": "Later words don't hide the user's."}),
        (taken, {"action": "merge"}),
    )
    assert waiting.count("It waits until that is back") == 5
    server.say(taken, "This one is mine now.")
    crew.machines.mend(server)

    crew.heard("Ada", "Changed course.")
    server.until(made, lambda detail: detail["archived"] and detail["onQuota"] == "wait")
    assert working.abandoned.wait(60) and git(app["folder"], "log", "-1", "--format=%s") == "Work"

    def outcomes():
        crew.do(laptop, "Ada")
        told = [each for each in laptop.entries(crew.chats["Ada"], "notice") if each["topic"] == "postponed"]
        return len(told) == 5 and {each["title"]: each["text"] for each in told}

    told = eventually(outcomes)
    assert "The user has written in it since" in told.pop("Couldn't merge Taken")
    assert told.keys() == {"Stopped Busy", "Changed the settings of Made", "Merged Made", "Archived Made"}


def test_a_restart_is_news_only_of_a_chat_that_has_not_resumed(crew, app, server, laptop):
    server.model.script(cut := Hold(), fail("overload", retry_after=3000), "At last.", when="A job.")
    server.model.script(also_cut := Hold(), slow := Hold(), when="Think.")
    stuck = chat_in(crew.do(laptop, "Ada", job(title="Stuck")))
    crew.do(laptop, "Ada", job("Think.", title="Slow"))
    assert cut.reached.wait(60) and also_cut.reached.wait(60)

    server.restart()
    server.until(stuck, lambda detail: detail["until"])
    assert slow.reached.wait(60)
    for host in crew.hosts:
        host.advance(120)

    assert stuck in crew.heard("Ada", "has still not resumed").last
    assert laptop.settled(crew.chats["Ada"])["team"]["waitingOn"] == 2
    server.call("retry", chat=stuck)
    crew.heard("Ada", "At last.")
    news = [each["title"] for each in laptop.entries(crew.chats["Ada"], "notice") if each["topic"] == "news"]
    assert news == ["Stuck has not resumed", "Stuck finished"]


def test_agents_without_asking_is_one_setting_for_the_account(crew, server, laptop):
    for chooser, size in ((laptop, 3), (server, 24)):
        chooser.call("set_allowance", agentsWithoutAsking=size)
        for host in crew.hosts:
            eventually(lambda: host.call("team_controls")["agentsWithoutAsking"] == size)  # noqa: B023


def test_the_machine_with_the_most_room_and_a_cap_on_each(crew, app, server, laptop):
    laptop.model.script(busy := Hold(), when="Busy.")
    laptop.call("set_capacity", most=1)
    laptop.delegate("app", "Busy.")

    placed = crew.do(laptop, "Ada", job(machine="auto"))
    assert (
        server.call("check", chat=chat_in(placed))["machine"] == "server" and '"machine": "server"' in placed
    )
    given = {"project": "app", "prompt": "Once.", "title": "Once", "machine": "auto", "requestId": "once"}
    first = laptop.call("delegate", **given)
    busy.release()
    laptop.call("set_capacity", most=None)
    server.call("configure_machine", drain=True)
    saved(laptop, "card", of=server, takesNewChats=False)
    assert laptop.call("delegate", **given)["chat"] == first["chat"] and first["project"] == app["project"]
    assert laptop.call("delegate", **given | {"requestId": "again"})["project"] != app["project"]
    server.call("configure_machine", drain=False)

    crew.do(laptop, "Ada", call("Steer", to="app", action="cap", most=3, machine="server"))
    [capped] = [each for each in server.call("capacity")["projects"] if each["most"]]
    assert (capped["name"], capped["most"], capped["changedBy"]["name"]) == ("app-there", 3, "Ada")
    assert "only for a project that it works on" in crew.do(
        laptop, "Ada", call("Steer", to="", action="cap", most=3, machine="server")
    )


def test_a_missing_project_is_cloned_once_the_user_agrees(crew, app, hub, laptop):
    refused = laptop.refused("delegate", project="app", prompt="Go.", machine="hub")
    assert refused["code"] == "project_missing" and "--on hub" in refused["next"]

    crew.scripts["Ada"] = [job(machine="hub")]
    laptop.call("steer", chat=crew.chats["Ada"], message="On the hub.")
    [question] = laptop.until(crew.chats["Ada"], lambda detail: detail["questions"])["questions"]
    assert question["kind"] == "approval" and "hub doesn't have the project app. Clone" in question["text"]
    laptop.call("answer", chat=crew.chats["Ada"], approve=True)

    crew.heard("Ada", "finished")
    assert [
        each["name"] for each in hub.call("projects", machine="hub")["projects"] if not each["scratch"]
    ] == ["origin"]


def test_a_chat_is_handed_to_an_agent_of_another_machine(crew, app, hub, server, laptop):
    crew.add(hub, "Bo")
    server.model.script(working := Hold("Shipped."), when="A job.")
    chat = chat_in(crew.do(laptop, "Ada", job(lane="ship")))

    ran = laptop.cli("handoff", chat, "--to", "Bo", "--on", "server")

    assert ran.stdout.strip() == "Handed 1 chat to Bo.", ran.stderr
    hub.until(crew.chats["Bo"], lambda detail: detail["team"]["waitingOn"] == 1)
    laptop.until(crew.chats["Ada"], lambda detail: detail["team"]["waitingOn"] == 0)
    told = crew.do(laptop, "Ada", call("Sessions"))
    assert "No chat is in your charge" in told and "to Bo. It is no longer" in json.dumps(
        crew.seen("Ada")[-1].body
    )
    working.release()
    assert "handed you the chat" in crew.heard("Bo", "Shipped.").last
    assert chat in crew.do(hub, "Bo", call("Sessions"))


def test_a_chat_elsewhere_has_no_more_freedom_than_its_agent(crew, app, server, laptop):
    laptop.call("set_allowed_models", agent="Ada", models=[MODEL])
    assert "not one of Ada's allowed models" in crew.do(laptop, "Ada", job(model="openai/other"))

    laptop.call("set_sandbox", agent="Ada", on=True, network=False)
    assert "You are sandboxed" in crew.do(laptop, "Ada", job(project="Scratch"))
    crew.do(laptop, "Ada", job())
    assert "You are in a sandbox" in eventually(lambda: server.model.conversation("A job."))[0].system


def test_spend_counts_against_one_limit_on_every_machine(crew, app, server, laptop):
    laptop.call("set_limits", agent="Ada", dayTokens=40_000)
    costly = say("", call("Glob", pattern="*"), usage=(20_000, 0, 0, 0))
    server.model.script(costly, costly, "Went on.", when="A job.")

    chat = chat_in(crew.do(laptop, "Ada", job()))

    held = server.until(chat, lambda detail: detail["state"] == "held")
    assert held["error"]["message"] == "Ada reached its limit of 40,000 tokens a day."
    eventually(lambda: laptop.call("limits", agent="Ada")["reached"])
    assert laptop.call("limits", agent="Ada")["today"]["tokens"] > 40_000
    titles = [each["title"] for each in laptop.call("notifications")["notifications"]]
    assert titles.count("Ada reached its limit of 40,000 tokens a day") == 1

    laptop.call("set_limits", agent="Ada", dayTokens=None)
    crew.heard("Ada", "Went on.")


def test_turns_in_an_hour_are_counted_on_every_machine(crew, app, server, laptop):
    laptop.call("set_limits", agent="Ada", hourTurns=2)
    crew.do(laptop, "Ada", job())
    crew.heard("Ada", "finished")  # The chat's turn there, and the one that its news starts here.

    second = chat_in(crew.do(laptop, "Ada", job("Another.")))

    assert server.call("check", chat=second)["error"]["code"] == "hour_limit"
    eventually(lambda: laptop.call("limits", agent="Ada")["turnsThisHour"] == 2)


def test_deleting_an_agent_stops_its_chats_everywhere(crew, app, server, laptop):
    server.model.script(working := Hold(), when="A job.")
    chat = chat_in(crew.do(laptop, "Ada", job()))
    assert working.reached.wait(60)

    laptop.call("delete_agent", agent="Ada")
    server.until(chat, lambda detail: detail["state"] == "stopped")


def test_an_agents_pause_stops_its_chats_everywhere(crew, app, server, laptop):
    server.model.script(working := Hold(), "Resumed.", when="A job.")
    chat = chat_in(crew.do(laptop, "Ada", job()))
    assert working.reached.wait(60)

    server.call("pause", agent="Ada")
    assert working.abandoned.wait(60)
    assert (
        server.until(chat, lambda detail: detail["state"] == "stopped")["team"]["paused"] == "Ada is paused."
    )

    laptop.call("resume", agent="Ada")
    crew.heard("Ada", "Resumed.")


def test_a_machine_that_was_off_reads_pause_all_before_it_starts_anything(
    crew, app, hub, server, laptop, tmp_path
):
    server.model.script(working := Hold(), "Resumed.", when="A job.")
    chat = chat_in(crew.do(laptop, "Ada", job()))
    crew.add(server, "Bo")
    check = {"command": f"touch {tmp_path}/ran", "when": "succeeds"}
    server.call(
        "create_routine", agent="Bo", name="Often", prompt="Look.", schedule={"everyMinutes": 15}, check=check
    )
    assert working.reached.wait(60)
    server.kill()
    crew.do(laptop, "Ada", call("Steer", to="Bo", message="While you were off."))
    hub.call("pause")
    eventually(lambda: laptop.call("team_controls")["allPaused"])
    before = len(server.model.requests)

    server.proxy.stall()
    server.start()
    server.advance(15 * 60)
    server.proxy.mend()
    server.until(chat, lambda detail: detail["state"] == "stopped")
    server.until(crew.chats["Bo"], lambda detail: detail["state"] == "held")
    for host in (hub, laptop):
        host.advance(15 * 60)

    assert len(server.model.requests) == before and not (tmp_path / "ran").exists()
    laptop.call("resume")
    crew.heard("Bo", "While you were off.")
    crew.heard("Ada", "Resumed.")
