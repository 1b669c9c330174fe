"""A subagent has its parent's plan policy, limits and allowed models."""

from tests.support.host import MODEL, eventually
from tests.support.model_server import call, fail, say
from tests.usage.scenes import CLAUDE, GPT, HOUR, new_agent


def tasks(count, **given):
    calls = [call("Task", prompt="A side job.", **given) for _ in range(count)]
    return say("", *calls, usage=(990, 0, 0, 10))


def subagents(host, chat):
    return host.call("tasks", chat=chat)["tasks"]


def test_a_subagent_waits_as_its_parent_would_and_moves_by_its_id(host, repo):
    host.model.script(fail("rate_limit", retry_after=5 * HOUR), "Found it.", when="A side job.")
    host.model.script(tasks(1, model=CLAUDE), "Finished.")
    before = host.call("usage_local", days=1000)["total"]
    chat = host.delegate(repo, onQuota="wait")
    [task] = eventually(lambda: [each for each in subagents(host, chat) if each["state"] == "parked"])
    assert host.call("retry", chat=chat, task=task["chat"], model=GPT)["model"] == GPT
    done = host.settled(chat)
    assert (done["reply"], done["model"]) == ("Finished.", MODEL)
    assert "Found it." in host.model.requests[-1].results[0]
    after = host.call("usage_local", days=1000)["total"]
    assert (after["turns"] - before["turns"], after["taskRuns"] - before["taskRuns"]) == (1, 1)


def test_parallel_subagents_share_their_parents_turn_limit(host):
    agent = new_agent(host, turnTokens=3500)
    host.model.script(*(say("Ok.", usage=(990, 0, 0, 10)) for _ in range(6)), when="A side job.")
    host.model.script(tasks(6))
    held = host.say(agent["chat"], "Split it up.")
    assert (held["state"], held["error"]["code"]) == ("held", "turn_limit")
    assert host.call("limits", agent=agent["name"])["today"]["tokens"] == 4000
    assert sorted(each["state"] for each in subagents(host, agent["chat"])) == ["done"] * 3 + ["held"] * 3


def test_a_subagent_on_a_model_off_the_list_sends_nothing(host):
    agent = new_agent(host)
    host.call("set_allowed_models", agent=agent["name"], models=[])
    host.model.script(tasks(1, model=CLAUDE))
    assert host.say(agent["chat"], "Split it up.")["state"] == "done"
    assert "allowed models" in host.model.requests[-1].results[0] and subagents(host, agent["chat"]) == []
    assert {seen.api for seen in host.model.requests} == {"chat"}
