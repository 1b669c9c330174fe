"""The commands of docs/recipes.md, read from the page and pasted into a shell. The model is scripted and `gh` is a
stand-in; each test plays the part that its recipe's prompt asks for."""

import json
import os
import re
import subprocess
import sys
from datetime import datetime
from pathlib import Path

import pytest

from tests.support.host import PATIENCE, eventually, git
from tests.support.model_server import call, say
from tests.support.sharing import delete_agents, one_test_on, running_host

PAGE = Path(__file__).parents[2] / "docs/recipes.md"
GH = """#!/bin/sh
case "$*" in
  *"--repo acme/app"*) ;;
  *) git rev-parse --git-dir >/dev/null || exit 1 ;;
esac
case "$1 $2" in
  "repo view") echo acme/app ;;
  "pr list") cat "${0%/*}/pulls" ;;
  "pr diff") echo "+ the change of $3" ;;
  *) exit 1 ;;
esac
"""
"""Like the real one, it needs `--repo` outside a repository."""


@pytest.fixture(scope="module")
def _own_host(tmp_path_factory):
    """Apart from the shared one, since its clock moves by days."""
    tools = tmp_path_factory.mktemp("bin")
    (tools / "gh").write_text(GH)
    (tools / "gh").chmod(0o755)
    path = os.pathsep.join([str(tools), str(Path(sys.executable).parent), os.environ["PATH"]])
    with running_host(tmp_path_factory, "recipes", PATH=path) as host:
        host.pulls = tools / "pulls"
        yield host


@pytest.fixture
def host(_own_host):
    with one_test_on(_own_host) as host:
        host.pulls.write_text("")
        yield host
        delete_agents(host)


def blocks(heading):
    section = PAGE.read_text().split(f"\n## {heading}\n")[1].split("\n## ")[0]
    return re.findall(r"```sh\n(.*?)```", section, re.DOTALL)


def paste(host, folder, commands):
    ran = subprocess.run(
        ["sh", "-ec", commands],
        env=host.env,
        cwd=folder,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=PATIENCE,
    )
    assert ran.returncode == 0, ran.stderr
    return ran.stdout


def come_due(host, name):
    """Move the clock to a routine's next time, and wait for what comes of it."""
    due = host.call("routine", routine=name)["fires"][0]
    now = host.call("advance_clock", seconds=0)["now"]
    host.advance(max((datetime.fromisoformat(due) - datetime.fromisoformat(now)).total_seconds(), 0) + 1)

    def rested():
        routine = host.call("routine", routine=name)
        return routine["fires"][0] != due and not routine["running"] and routine["runs"][0]

    return eventually(rested, "the routine to run")


def notified(host, words):
    """Once it has left: a notification waits five seconds."""
    host.advance(6)

    def found():
        sent = host.call("notifications")["notifications"]
        return [each for each in sent if words in each["body"] and each["state"] == "sent"]

    return eventually(found, f"a notification of {words!r}")


def test_a_morning_summary(host, repo):
    set_up, try_now = blocks("A morning summary")
    host.pulls.write_text("7 Fix the login\n")
    paste(host, repo, set_up)

    host.model.script(
        call("Bash", command=f"cd {repo} && git log --format=%s && gh pr list && lookout ls"),
        lambda seen: call("Steer", to="user", message=f"Overnight: {' '.join(seen.results[-1].split())}"),
        "Sent.",
    )
    run = come_due(host, "Morning summary")
    due = datetime.fromisoformat(run["due"])
    assert (run["state"], due.hour, due.minute) == ("ran", 8, 0) and due.weekday() < 5
    first, second = host.model.requests[:2]
    assert str(repo) in first.system and "Always send me the summary" in first.last
    assert "Morning" in second.results[-1]
    assert len(notified(host, "Overnight: Start 7 Fix the login")) == 1

    host.model.script("Nothing new since eight.")
    assert "Nothing new since eight." in paste(host, repo, try_now)


def test_a_pull_request_watcher(host, repo):
    paste(host, repo, *blocks("A pull request watcher"))
    come_due(host, "Pull requests")
    assert host.model.requests == []

    def read_the_diff(seen):
        [number] = re.findall(r'"number": (\d+)', seen.last)
        return call(
            "Bash",
            command=re.search(r"gh pr diff NUMBER --repo [\w/]+", seen.last)[0].replace("NUMBER", number),
        )

    host.model.script(
        read_the_diff, lambda seen: call("Steer", to="user", message=seen.results[-1]), "Reviewed."
    )
    host.pulls.write_text(json.dumps({"number": 12, "headRefOid": "4f2a"}))
    assert come_due(host, "Pull requests")["state"] == "ran"
    assert len(notified(host, "the change of 12")) == 1
    come_due(host, "Pull requests")
    assert len(host.model.requests) == 3


def crew(seen):
    """Each part decides from its own conversation, so the order in which they run doesn't matter."""
    name = seen.system.partition("Your name is ")[2].partition(".")[0]
    told = "\n".join(item.text for item in seen.items if item.role == "user" and item.kind == "text")
    calls = " ".join(item.text for item in seen.items if item.kind == "call")
    if name == "Lead":
        assert "Ask Ash for one and Birch for the other" in seen.system
        if not calls:
            parts = {"Ash": "CHANGELOG.md", "Birch": "CONTRIBUTING.md"}
            return say(
                "", *(call("Steer", to=to, message=f"Write {file}", ask=True) for to, file in parts.items())
            )
        both = len(set(re.findall(r"Landed (\S+)", told))) == 2
        return (
            call("Steer", to="user", message="Both have landed.")
            if both and "Both" not in calls
            else "On it."
        )
    file = re.search(r"Write (\S+\.md)", told)[1]
    if not name:
        work = call("Bash", command=f"echo work > {file} && git add {file} && git commit -qm Work")
        return "Committed." if calls else work
    if not calls:
        return call("Delegate", prompt=f"Write {file}", title=name, worktree=True)
    if not (finished := re.search(r"\((\w+)\) finished", told)):
        return "Started."
    steps = [
        call("Steer", to=finished[1], action=action) for action in ("merge", "archive") if action not in calls
    ]
    return steps[0] if steps else f"Landed {file}"


def test_a_lead_with_two_workers(host, repo):
    host.model.script(*[crew] * 100)
    paste(host, repo, *blocks("A lead with two workers"))

    lead = host.call("agent", agent="Lead")["chat"]
    eventually(lambda: any(each["topic"] == "to_user" for each in host.entries(lead, "notice")), "the report")
    assert git(repo, "ls-files").split() == ["CHANGELOG.md", "CONTRIBUTING.md", "README.md"]
    assert len(host.call("fleet", project=str(repo), archived=True)["chats"]) == 2
    host.settled(lead)
    host.advance(300)  # A conversation notifies once in five minutes, and the lead's first reply may have.
    assert len(notified(host, "Both have landed.")) == 1
