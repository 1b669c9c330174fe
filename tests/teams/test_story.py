"""A lead starts two chats with worktrees, has Bud review each, merges what passes, and tells the user once."""

import random
import re
import time

import pytest

from tests.support.host import eventually, git
from tests.support.model_server import call, say

TASKS = ("alpha", "beta")


def told(seen):
    return "\n".join(item.text for item in seen.items if item.role == "user" and item.kind == "text")


def succeeded(seen, tool):
    """The arguments of each call of a tool whose result was neither cut off nor refused."""
    results = {item.id: item.text for item in seen.items if item.kind == "result"}
    calls = [item for item in seen.items if item.kind == "call" and item.name == tool]
    return " ".join(item.text for item in calls if "was interrupted" not in results[item.id])


def lead(seen):
    """Decides from the conversation alone, as a model does, so that a repeated request is harmless."""
    finished = dict(re.findall(r"The chat '(\w+)' \((\w+)\) finished", told(seen)))
    verdicts = {task: verdict for verdict, task in re.findall(r"(PASS|FAIL) (\w+)", told(seen))}
    delegated, steered = succeeded(seen, "Delegate"), succeeded(seen, "Steer")
    calls = [
        call("Delegate", prompt=f"Write {task}.txt", title=task, worktree=True)
        for task in TASKS
        if task not in delegated
    ]
    calls += [
        call("Steer", to="Bud", message=f"Review {task}", ask=True)
        for task in finished
        if f"Review {task}" not in steered
    ]
    calls += [
        call("Steer", to=finished[task], action="merge")
        for task, verdict in verdicts.items()
        if verdict == "PASS" and finished[task] not in steered
    ]
    if not calls and len(verdicts) == len(TASKS) and "has landed" not in steered:
        calls = [call("Steer", to="user", message="alpha has landed; beta failed its review.")]
    return say("", *calls) if calls else "On it."


def bud(seen):
    return " ".join(
        f"{'PASS' if task == 'alpha' else 'FAIL'} {task}" for task in re.findall(r"Review (\w+)", told(seen))
    )


def worker(seen):
    [name] = re.findall(r"Write (\S+)", told(seen))
    if any("committed" in text for text in seen.results):
        return f"Wrote {name}"
    return call(
        "Bash",
        command=f"echo work > {name}; git add {name}; git commit -qm Work; git diff --quiet HEAD && echo commit''ted",
    )


def answer(seen):
    return (
        lead if "Your name is Lead" in seen.system else bud if "Your name is Bud" in seen.system else worker
    )(seen)


@pytest.mark.parametrize("seed", [None, 1, 2])
def test_the_story_also_with_kills_at_seeded_moments(new_host, repo, seed):
    host, chance = new_host(), random.Random(seed)
    host.model.script(*[answer] * 500)
    chat = host.call("create_agent", name="Lead", section="Team", projects=[str(repo)])["chat"]
    host.call("create_agent", name="Bud", section="Team")

    def has_landed():
        for row in host.call("fleet")["chats"]:
            if row["state"] == "held":  # Cut off too often in a row: the user's move.
                host.call("retry", chat=row["chat"])
        return any(entry["topic"] == "to_user" for entry in host.entries(chat, "notice"))

    host.call("steer", chat=chat, message="Start two chats, have Bud review each, and merge what passes.")
    for _ in range(6 if seed else 0):
        moment = len(host.model.requests) + chance.randint(1, 3)
        eventually(lambda moment=moment: len(host.model.requests) >= moment or has_landed())
        time.sleep(chance.uniform(0, 0.05))  # Not a wait: it moves the kill within the step.
        host.restart()
    eventually(has_landed)
    eventually(lambda: has_landed() and {row["state"] for row in host.call("fleet")["chats"]} == {"done"})
    host.advance(600)

    assert sorted(git(repo, "ls-files").split()) == ["README.md", "alpha.txt"] and not git(
        repo, "status", "--porcelain"
    )
    assert len(host.call("fleet", project=str(repo))["chats"]) == 2
    notices = [each for each in host.entries(chat, "notice") if each["data"].get("state") != "held"]
    assert sorted(each["title"] for each in notices if each["topic"] in ("news", "to_user")) == [
        "Notified you",
        "alpha finished",
        "beta finished",
    ]
    mail = host.call("agent_messages", chat=chat)["messages"]
    assert sorted(each["text"] for each in mail if each["state"] == "answered") == [
        "Review alpha",
        "Review beta",
    ]
    arrived = [
        entry["envelope"]
        for id in {each["toChat"] for each in mail}
        for entry in host.entries(id, "message")
        if entry["note"]
    ]
    assert sorted(arrived) == sorted(each["message"] for each in mail)
    sent = [each["body"] for each in host.call("notifications")["notifications"] if each["state"] == "sent"]
    assert [body for body in sent if body != "On it."] == ["alpha has landed; beta failed its review."]
    assert "Traceback" not in host.log()
