"""Teams from the command line."""

import re

from tests.cli.shell import as_json, ok, refused
from tests.support.model_server import Hold, call, fail, say
from tests.teams.conftest import team  # noqa: F401
from tests.teams.test_guards import relay, until_held

# ruff: noqa: F811


def test_show_and_ls_tell_who_asked_whom_and_what_came_back(host, model, repo, team):
    work = say(
        "",
        call("Steer", to="Bud", message="Is it \x1b[2Jsafe?", ask=True),
        call("Delegate", prompt="the task", title="Fix it", lane="tidy/1"),
        call("Task", prompt="the job", title="Read logs"),
    )
    tell = call("Steer", to="user", message="It is safe.")
    lead = team.add("Lead", work, "", tell, "", "", projects=[str(repo)])
    team.add("Bud", answer := Hold("Yes, quite."))
    model.script(task := Hold(fail("rejected")), when="the task")
    model.script("Nothing in them.", when="the job")
    host.say(lead, "Go.")

    listed = ok(host, "ls")
    assert "waiting for Bud, waiting on 1 chat" in listed and "started by Lead, lane tidy/1" in listed
    answer.release()
    team.heard("Lead", "notified")
    task.release()
    team.at_rest()

    shown = ok(host, "show", "Lead")
    assert "→ Asked Bud\n    Is it safe?\n" in shown and "\x1b" not in shown
    assert re.search(r"→ Subagent Read logs \(\w{8}\) · done\n    Nothing in them.\n", shown)
    assert "→ Delegated Fix it" in shown and "› Reply from Bud: Yes, quite." in shown
    assert "It is safe.\n· Notified you\n" in shown and re.search(r"← Fix it failed \(\w{8}\)\n    \w", shown)
    shown = ok(host, "show", "Bud")
    assert "› Message from Lead: Is it safe?" in shown and "→ Replied to Lead" in shown

    assert ok(host, "handoff", "--lane-prefix", "tidy/", "--to", "bud") == "Handed 1 chat to Bud.\n"
    assert "handed to Bud, lane tidy/1" in ok(host, "ls")
    assert "'none/'" in refused(host, "handoff", "--lane-prefix", "none/", "--to", "Bud")["message"]
    assert refused(host, "handoff", "Lead", "--to", "Bud")["code"] == "agent_chat"


def test_subagents_are_listed_shown_and_cancelled(host, model, repo):
    jobs = [call("Task", prompt=f"job {name}", title=name, background=True) for name in ("One", "Two")]
    model.script(say("", *jobs), "Started.", when="the parent")
    model.script(call("Read", path="README.md"), one := Hold("never"), when="job One")
    model.script(Hold("never"), when="job Two")
    chat = host.run(repo, "the parent")["chat"]
    assert one.reached.wait(60)

    id = re.search(r"^(\w{8}) +running +One", ok(host, "tasks", chat), re.MULTILINE)[1]
    assert "✓ Read README.md" in ok(host, "tasks", chat, "show", id)
    assert ok(host, "tasks", "cancel", id) == "Cancelled 1 subagent.\n"
    assert len(as_json(host, "tasks", chat, "cancel")["tasks"]) == 1
    assert {each["state"] for each in host.call("tasks", chat=chat)["tasks"]} == {"stopped"}
    assert refused(host, "tasks", chat, "show", "nothing")["code"] == "unknown_task"
    assert refused(host, "tasks", "cancel")["code"] == "invalid_input"


def test_a_held_conversation_is_read_and_settled(host, team):
    ping = team.add("Ping", *relay("Pong"))
    team.add("Pong", *relay("Ping"))
    host.call("steer", chat=ping, message="Pass it on.")
    id = until_held(team)["conversation"][:8]

    assert re.search(rf"{id} +held +Ping and Pong +7 ", ok(host, "activity", "--since", "hour"))
    assert ok(host, "activity", "show", id).count("Pass it on.") == 7
    assert ok(host, "activity", "resume", id) == "Resumed the conversation of Ping and Pong.\n"
    until_held(team)
    assert as_json(host, "activity", "stop", id)["state"] == "stopped"
    assert as_json(host, "activity", "dismiss", id)["why"] is None
    assert refused(host, "activity", "stop")["code"] == "unknown_conversation"


def test_pauses_locks_and_caps(new_host, repo):
    host = new_host()
    ok(host, "agent", "new", "Bud", "--section", "Release", "--lock", "--project", repo)
    assert ok(host, "pause", "bud") == "Paused Bud.\n"
    assert re.search(r"\(paused\)\nSection +Release\nLocked +only you", ok(host, "agent", "show", "Bud"))
    ok(host, "pause")
    assert "Still paused: Bud." in ok(host, "resume")
    assert ok(host, "resume", "Bud") == "Resumed Bud.\n"
    edited = as_json(host, "agent", "edit", "Bud", "--unlock", "--section", "")
    assert (edited["locked"], edited["paused"], edited["section"]) == (False, False, None)

    printed = ok(host, "capacity", "--project", repo, "--max", "2", "--without-asking", "5")
    assert re.search(rf"{repo.name} +0 +2 +you", printed) and "steer 5 chats" in printed
    assert as_json(host, "capacity", "--max", "3")["most"] == 3
    assert as_json(host, "capacity", "-p", repo.name, "--max", "none")["projects"][0]["most"] is None
    assert refused(host, "capacity", "--max", "0")["code"] == "invalid_input"
