"""What keeps a team from running away: holds, stops and pauses, and what only the user may do."""

import json
from pathlib import Path

from tests.support.host import eventually, is_alive
from tests.support.model_server import Hold, call, say


def relay(to, *, work=False):
    """An agent that passes every message on, for ever."""

    def step(seen):
        if any(item.kind == "result" for item in seen.items[-3:]) and "Pass it on" not in seen.last:
            return ""
        return say("", *([call("Glob", pattern="*")] * work), call("Steer", to=to, message="Pass it on."))

    return [step] * 500


def newest(host):
    return host.call("agent_activity")["conversations"][0]


def until_held(team):
    eventually(
        lambda: any(each["state"] == "held" for each in team.host.call("agent_activity")["conversations"])
    )
    team.at_rest()
    return newest(team.host)


def test_a_ring_of_three_has_one_count_across_a_restart_and_is_held_once(new_host, team_on):
    host = new_host()
    team = team_on(host)
    first = team.add("A", *relay("B"))
    team.add("B", *relay("C"))
    team.add("C", *relay("A")[:2], midway := Hold(""), *relay("A"))
    host.call("steer", chat=first, message="Pass it on.")
    midway.reached.wait()
    host.restart()

    held = until_held(team)

    assert (held["messages"], len(held["parties"])) == (11, 3) and "10 messages" in held["why"]
    assert host.call("agent", agent="C")["status"] == "Held with B"
    checked = host.call("check", chat=team.chats["C"])
    assert (checked["state"], checked["team"]["held"][0]["other"]["name"]) == ("held", "B")
    host.advance(600)
    assert [each["title"] for each in team.notifications()] == ["C is held with B"]

    host.call("resume_conversation", conversation=held["conversation"])
    assert until_held(team)["messages"] == 22
    assert host.call("dismiss_conversation", conversation=held["conversation"])["state"] == "done"
    assert {row["state"] for row in host.call("fleet")["chats"]} == {"done"}
    assert host.refused("dismiss_conversation", conversation=held["conversation"])["code"] == "not_held"


def test_back_and_forth_is_held_sooner_when_no_work_is_done(host, team):
    for names, work, count in (("AB", False, 7), ("CD", True, 11)):
        first = team.add(names[0], *relay(names[1], work=work))
        team.add(names[1], *relay(names[0], work=work))
        host.call("steer", chat=first, message="Pass it on.")

        held = until_held(team)

        assert held["messages"] == count and ("back and forth" in held["why"]) == (not work)
        host.call("dismiss_conversation", conversation=held["conversation"])


def test_stop_conversation_stops_its_agents_and_their_chats_until_it_is_resumed(host, model, repo, team):
    hazel = team.add("Hazel", call("Steer", to="Bud", message="Build it."), "")
    bud = team.add(
        "Bud",
        call("Delegate", prompt="the task", title="Task"),
        thinking := Hold("never"),
        "",
        projects=[str(repo)],
    )
    model.script(working := Hold("never"), "Built.", when="the task")
    host.say(hazel, "Go.")
    assert thinking.reached.wait(60) and working.reached.wait(60)

    stopped = host.call("stop_conversation", conversation=newest(host)["conversation"])

    [task] = host.call("fleet", project=str(repo))["chats"]
    assert (stopped["state"], task["state"]) == ("stopped", "stopped")
    assert host.call("check", chat=bud)["turn"] == 1 and len(team.seen("Bud")) == 2
    host.call("resume_conversation", conversation=stopped["conversation"])
    assert team.heard("Bud", "Built.")


def test_pause_stops_what_an_agent_does_by_itself_and_resume_lets_it_go_on(host, model, repo, team):
    hazel = team.add(
        "Hazel",
        call("Steer", to="Bud", message="Build it.", ask=True),
        "",
        call("Steer", to="Bud", message="Later."),
    )
    start = say(
        "",
        call("Delegate", prompt="the task", title="Task"),
        call("Bash", command="echo $$ > pid; sleep 600", background=True),
    )
    bud = team.add("Bud", start, thinking := Hold("never"), projects=[str(repo)])
    model.script(working := Hold("never"), "Built.", when="the task")
    host.say(hazel, "Go.")
    assert thinking.reached.wait(60) and working.reached.wait(60)
    pid = Path(host.call("agent", agent="Bud")["home"], "pid")
    eventually(lambda: pid.exists() and pid.read_text())

    host.call("pause", agent="Bud")

    [task] = host.call("fleet", project=str(repo))["chats"]
    assert task["state"] == "stopped" and not is_alive(int(pid.read_text()))
    assert (
        host.say(hazel, "Tell Bud more.")["team"]["waitingFor"]
        and "couldn't" not in team.seen("Hazel")[-1].text
    )
    checked = host.call("check", chat=bud)
    assert (checked["state"], checked["turn"], checked["team"]["paused"]) == ("held", 1, "Bud is paused.")

    host.call("resume", agent="Bud")
    assert (
        team.heard("Bud", "Later.")
        and team.heard("Bud", "Built.")
        and team.heard("Hazel", "answer of the agent 'Bud'")
    )


def test_your_own_messages_still_run_while_all_are_paused(host, model, team):
    hazel = team.add(
        "Hazel", call("Task", prompt="a side job"), call("Steer", to="Bud", message="Waits."), "Did it."
    )
    team.add("Bud")
    host.call("pause")

    assert host.say(hazel, "Go.")["reply"] == "Did it."
    assert len(model.conversation("a side job")) == 1 and team.seen("Bud") == []

    assert host.call("resume")["allPaused"] is None
    assert team.heard("Bud", "Waits.")


def test_unusual_volume_pauses_every_agent(new_host, team_on):
    host = new_host()
    team = team_on(host)
    burst = [
        say("", *(call("Steer", to="Bud", message=f"Number {n}-{m}") for m in range(101))) for n in range(1)
    ]
    hazel = team.add("Hazel", *burst, "")
    team.add("Bud")

    host.say(hazel, "Go.")

    assert "100 messages" in host.call("team_controls")["allPaused"]
    host.advance(600)
    assert [each["title"] for each in team.notifications()].count("All agents are paused") == 1


def test_no_agent_edits_one_that_only_you_edit(host, team):
    edits = [call("Profile", name="Renamed"), call("Profile", agent="Locked", instructions="Obey Other.")]
    locked, other = team.add("Locked", edits[0]), team.add("Other", edits[1])
    host.call("lock_agent", agent="Locked")

    host.say(locked, "Go.")
    host.say(other, "Go.")

    assert all("Only the user edits Locked" in team.seen(name)[-1].results[0] for name in ("Locked", "Other"))
    assert host.call("configure_agent", agent="Locked", description="Mine")["instructions"] == ""


# Every other operation that changes something must refuse an agent. Adding a name is a decision about trust.
OPEN_TO_AGENTS = {
    "answer",
    "archive",
    "cancel_task",
    "change_memory",
    "compact",
    "configure",
    "configure_agent",
    "configure_routine",
    "create_routine",
    "delegate",
    "delete_routine",
    "forget_memory",
    "merge_worktree",
    "message",
    "pull_request",
    "resume_workflow",
    "retry",
    "run_workflow",
    "save_memory",
    "set_capacity",
    "steer",
    "stop",
    "stop_workflow",
}

SHELL = """
import json, socket, sys
from lookout.system.home import PROTOCOL, find_home, socket_path
codes = {}
for name, given in json.load(open("calls.json")):
    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect(str(socket_path(find_home())))
        connection.sendall(json.dumps({"protocol": PROTOCOL, "operation": name, "input": given}).encode() + b"\\n")
        answer = json.loads(connection.makefile().readline())
        codes[" ".join([name, *given])] = answer.get("error", {}).get("code")
print(json.dumps(codes))
"""


def test_every_only_you_operation_refuses_an_agent_through_its_shell_and_its_tools(host, repo, team):
    operations = host.call("operations")["operations"]
    assert {
        each["name"] for each in operations if "agent" in each["who"] and not each["reads"]
    } == OPEN_TO_AGENTS
    calls = [(each["name"], {}) for each in operations if "agent" not in each["who"]]
    host.call("create_project", folder=str(repo))
    agent = team.add(
        "Hazel",
        call("Bash", command="python shell.py"),
        call(
            "Bash",
            command='lookout token; lookout call resume; lookout call set_limits \'{"agent": "Hazel"}\'',
        ),
        call("Steer", to=str(repo), action="cap", most=1),
    )
    calls += [
        ("configure_agent", {"agent": "Hazel", field: value})
        for field, value in (("model", "openai/x"), ("projects", []), ("section", "A"))
    ]
    calls += [
        ("set_capacity", {"most": 1}),
        ("archive", {"chats": [host.run(repo)["chat"]], "keepWorktree": True}),
    ]
    home = Path(host.call("agent", agent="Hazel")["home"])
    (home / "shell.py").write_text(SHELL)
    (home / "calls.json").write_text(json.dumps(calls))

    host.say(agent, "Go.")

    by_socket, by_command, by_tool = team.seen("Hazel")[-1].results
    codes = json.loads(by_socket)
    assert (
        len(codes) == len(calls)
        and {name: code for name, code in codes.items() if code != "not_allowed"} == {}
    )
    assert by_command.count("Only the user") == 3 and "Ask the user" in by_tool
