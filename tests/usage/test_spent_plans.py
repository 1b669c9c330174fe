"""A spent plan never loses a turn: it stops, waits or falls back, and every kind of retry picks it up."""

import time

import pytest

from tests.support.host import KEY, MODEL, MODELS, eventually
from tests.support.model_server import APIS, Hold, call, fail, raw, say
from tests.usage.scenes import CLAUDE, GEMINI, GPT, HOUR, from_now, new_agent, new_provider, notices, unified

ECHO = call("Bash", command="echo ran >> ran.txt")


def five_hours():
    return fail("rate_limit", retry_after=5 * HOUR)


def test_a_parked_turn_outlives_a_kill_and_finishes_exactly_once(new_host, repo):
    host = new_host()
    model = host.add_provider("anthropic")
    host.model.script(ECHO, fail("rate_limit", headers=unified(1.0)), "Finished.")
    parked = host.run(repo, model=model, onQuota="wait")
    chat = parked["chat"]
    assert (parked["state"], parked["error"]["code"]) == ("parked", "spent")
    assert from_now(host, parked["until"]) == pytest.approx(5 * HOUR, abs=120)
    assert host.call("steer", chat=chat, message="And be brief.")["delivered"] == "next_turn"

    host.restart()
    host.advance(4 * HOUR)
    assert host.call("check", chat=chat)["state"] == "parked"
    assert len(host.model.requests) == 2

    host.advance(HOUR)
    done = host.settled(chat)
    assert (done["state"], done["reply"], done["turn"]) == ("done", "Finished.", 1)
    assert "And be brief." in host.model.requests[-1].last
    host.restart().advance(24 * HOUR)
    assert len(host.model.requests) == 3 and host.model.breaks() == []
    assert (repo / "ran.txt").read_text() == "ran\n"
    assert host.call("usage_local")["total"]["turns"] == 1
    assert sum("waiting for a model" in each["title"] for each in notices(host, chat)) == 1


@pytest.mark.parametrize("api", APIS)
def test_each_providers_spent_error_stops_as_quota_and_a_retry_asks_again(host, repo, api):
    host.model.script(fail("spent"), "Topped up.")
    stopped = host.run(repo, model=MODELS[api])
    assert (stopped["state"], stopped["error"]["code"]) == ("quota", "spent")
    assert stopped["error"]["words"] and stopped["error"]["model"] == MODELS[api]
    assert host.call("retry", chat=stopped["chat"])["delivered"] == "started"
    assert host.settled(stopped["chat"])["reply"] == "Topped up."
    assert {each["planState"] for each in host.call("models")["models"]} == {"open"}


def test_a_tool_loop_goes_on_from_anthropic_to_openai_without_its_signed_reasoning(host, repo):
    host.model.script(say("Running.", ECHO, thinking="A private thought."), fail("spent"), ECHO, "Finished.")
    done = host.run(repo, model=CLAUDE, effort="max", onQuota="fallback", fallbacks=[GPT])
    assert (done["state"], done["turn"], done["model"], done["runningOn"]) == ("done", 1, CLAUDE, GPT)
    assert [seen.api for seen in host.model.requests] == ["anthropic"] * 2 + ["responses"] * 2
    moved = host.model.requests[2]
    assert "A private thought." in host.model.requests[1].text and "A private thought." not in moved.text
    assert len(moved.results) == 1 and f"You now run on the model {GPT}" in moved.text
    assert moved.body["reasoning"]["effort"] in ("xhigh", "max")
    assert (repo / "ran.txt").read_text() == "ran\nran\n"

    host.advance(61)
    assert host.say(done["chat"], "Again.")["runningOn"] is None
    assert host.model.requests[-1].api == "anthropic"


def test_no_model_outside_the_list_is_used(host, repo):
    host.model.script(five_hours(), "From B.")
    assert host.run(repo, model="openai/a", onQuota="fallback", fallbacks=["openai/b"])["reply"] == "From B."
    host.model.script(fail("rate_limit", retry_after=HOUR), "From B again.")
    parked = host.run(repo, model="openai/a", fallbacks=["openai/b"])
    assert parked["state"] == "parked" and from_now(host, parked["until"]) == pytest.approx(HOUR, abs=120)
    host.advance(HOUR)
    assert host.settled(parked["chat"])["reply"] == "From B again."
    assert [seen.model for seen in host.model.requests] == ["a", "b", "b", "b"]


def test_a_smaller_fallback_gets_a_context_that_fits(host, repo):
    host.call("configure_model", model="openai/small", contextTokens=12_000)
    host.model.script("word " * 12_000, "Noted.", five_hours(), "Finished.")
    chat = host.run(repo, fallbacks=["openai/small"])["chat"]
    host.say(chat, "More.")
    assert host.say(chat, "And more.")["reply"] == "Finished."
    assert len(host.model.requests[-1].text) < 24_000 and host.entries(chat, "summary")
    assert {seen.model for seen in host.model.helper_requests} == {"small"}


def test_answers_say_at_once_that_a_plan_is_spent(host, repo):
    def delegate(**given):
        return host.call("delegate", project=str(repo), prompt="Go.", title="A test", model=CLAUDE, **given)

    host.model.script(fail("rate_limit", headers=unified(1.0)))
    first = host.run(repo, model=CLAUDE)
    assert first["state"] == "quota"
    states = {each["provider"]: each["planState"] for each in host.call("models")["models"]}
    assert (states["anthropic"], states["openai"]) == ("spent", "open")

    refused = host.refused("delegate", project=str(repo), prompt="Go.", model=CLAUDE)
    assert (refused["code"], refused["planSpent"]["window"]) == ("plan_spent", "5h")
    assert MODEL in refused["openModels"] and not any("anthropic/" in each for each in refused["openModels"])
    assert host.refused("retry", chat=first["chat"], model=CLAUDE)["code"] == "plan_spent"

    waits = delegate(onQuota="wait")
    assert (waits["parks"], waits["allClosed"]) == (True, False)
    assert from_now(host, waits["planSpent"]["resetsAt"]) == pytest.approx(5 * HOUR, abs=120)
    assert host.call("check", chat=waits["chat"])["state"] == "parked"
    closed = delegate(fallbacks=["anthropic/claude-haiku-5-5"])
    assert (closed["parks"], closed["allClosed"], closed["model"]) == (True, True, CLAUDE)
    assert len(host.model.requests) == 1

    moves = delegate(onQuota="fallback", fallbacks=["anthropic/claude-haiku-5-5", MODEL])
    assert (moves["model"], moves["parks"], moves["planSpent"]["model"]) == (MODEL, False, CLAUDE)
    assert host.settled(moves["chat"])["state"] == "done"
    host.call("configure", chat=moves["chat"], model=MODEL, onQuota=None)
    assert host.refused("configure", chat=moves["chat"], model=CLAUDE)["code"] == "plan_spent"
    assert (
        host.call("configure", chat=moves["chat"], model=CLAUDE, onQuota="wait")["planSpent"]["window"]
        == "5h"
    )

    host.call("configure_project", project=str(repo), onQuota="fallback", fallbacks=[GEMINI])
    assert delegate()["model"] == GEMINI


@pytest.mark.parametrize(
    ("given", "code"),
    [
        ({"fallbacks": [f"openai/{name}" for name in "abcde"]}, "invalid_input"),
        ({"onQuota": "fallback"}, "invalid_input"),
        ({"onQuota": "wait", "fallbacks": [MODEL]}, "invalid_input"),
        ({"fallbacks": ["nobody/model"]}, "unknown_provider"),
    ],
)
def test_a_bad_policy_is_refused(host, repo, given, code):
    assert host.refused("delegate", project=str(repo), prompt="Go.", **given)["code"] == code


def test_every_form_of_retry(host, repo):
    host.model.script(five_hours())
    chat = host.run(repo, model=CLAUDE, effort="max")["chat"]
    waits = host.call("retry", chat=chat, wait=True)
    assert (waits["delivered"], waits["parks"]) == ("waiting", True)
    assert host.call("retry", chat=chat)["delivered"] == "waiting"
    assert host.refused("retry", chat=chat, task="nothing")["code"] == "unknown_task"
    assert host.call("stop", chat=chat)["state"] == "stopped"
    assert host.call("retry", chat=chat, wait=True)["parks"] and len(host.model.requests) == 1

    moved = host.call("retry", chat=chat, model=MODEL)
    assert (moved["delivered"], moved["model"], moved["planSpent"]) == ("started", MODEL, None)
    done = host.settled(chat)
    assert (done["state"], done["turn"], done["model"], done["effort"]) == ("done", 1, MODEL, "high")

    stopped = host.run(repo, model=CLAUDE, onQuota="wait")["chat"]
    host.call("stop", chat=stopped)
    host.advance(6 * HOUR)
    assert host.settled(stopped)["state"] == "stopped" and len(host.model.requests) == 2


def test_another_model_or_a_new_key_moves_a_wait(host, repo):
    model = new_provider(host)
    host.model.script(five_hours())
    first, second = (host.run(repo, model=model, onQuota="wait")["chat"] for _ in range(2))
    assert host.call("configure", chat=first, model=GPT)["state"] == "running"
    assert host.settled(first)["state"] == "done" and host.settled(second)["state"] == "parked"
    host.call("add_provider", name=model.partition("/")[0], account="spare", key=f"{KEY}-spare", test=False)
    assert host.settled(second)["state"] == "done"
    assert host.model.requests[-1].headers["x-api-key"] == f"{KEY}-spare"


@pytest.mark.parametrize(
    "error",
    [
        raw(402, {"error": {"code": 402, "message": "Insufficient credits. Add more."}}),
        raw(403, {"error": {"code": 403, "message": "Key limit exceeded (total limit)."}}),
    ],
)
def test_five_chats_share_one_wait_one_probe_and_one_notice(host, repo, error):
    held = [Hold(error) for _ in range(5)]
    host.model.script(*held, error, error, error)
    chats = [host.delegate(repo, onQuota="wait") for _ in held]
    host.model.wait_for(5)
    for each in held:
        each.release()

    def all_wait(seconds, requests):
        rows = [host.settled(chat) for chat in chats]
        assert {(row["state"], row["error"]["code"]) for row in rows} == {("parked", "spent")}
        assert seconds - 50 < from_now(host, rows[0]["until"]) <= seconds
        assert len(host.model.requests) == requests

    all_wait(60, 5)
    host.advance(60)
    all_wait(120, 6)
    host.advance(120)
    all_wait(240, 7)
    assert host.call("retry", chat=chats[0])["delivered"] == "waiting" and len(host.model.requests) == 8
    assert len(notices(host, *chats)) == 1 and len(host.entries(chats[0], "pause")) == 1

    assert host.call("retry", chat=chats[0])["delivered"] == "started"
    eventually(lambda: all(host.settled(chat)["state"] == "done" for chat in chats))
    assert len(host.model.requests) == 13


def test_an_agent_falls_back_and_waits_by_itself(host):
    agent = new_agent(host, CLAUDE)
    name, chat = agent["name"], agent["chat"]
    host.model.script(fail("rate_limit", retry_after=600), "Back.")
    assert host.say(chat, "Hello.")["state"] == "parked" and notices(host, chat) == []
    host.advance(600)
    assert host.settled(chat)["reply"] == "Back."

    spent = {
        "error": {"type": "usage_limit_reached", "message": "Limit", "resets_at": int(time.time()) + HOUR}
    }
    host.model.script(five_hours(), raw(429, spent), "On Gemini.")
    assert host.say(chat, "Hello again.")["state"] == "parked"
    assert notices(host, chat)[0]["title"] == f"{name} is waiting for a model"
    added = host.call("configure_agent", agent=name, fallbacks=[GPT])
    assert added["fallbacks"] == [GPT] and "dayDollars" in added["note"]
    assert from_now(host, host.settled(chat)["until"]) == pytest.approx(HOUR, abs=120)
    assert host.call("limits", agent=name)["uncappedFallbacks"] == [GPT]
    assert host.call("set_limits", agent=name, dayDollars=5)["uncappedFallbacks"] == []

    host.call("configure_agent", agent=name, model=GEMINI)
    assert host.settled(chat)["reply"] == "On Gemini."


def test_in_a_team_only_the_wait_of_the_agent_that_answers_the_user_notifies(host):
    def waits(agent):
        host.until(agent["chat"], lambda row: row["state"] == "parked")
        return sum("waiting for a model" in each["title"] for each in notices(host, agent["chat"]))

    asker, asked = new_agent(host, GPT), new_agent(host, CLAUDE)
    host.model.script(
        call("Steer", to=asked["name"], message="What colour?", ask=True), "Asked.", when="Find out."
    )
    host.model.script(five_hours(), "It is teal.", when="What colour?")
    host.model.script(five_hours(), when="It is teal.")
    host.call("steer", chat=asker["chat"], message="Find out.")
    assert waits(asked) == 0
    eventually(lambda: host.settled(asker["chat"])["turn"] == 2, "the asker to hear of the wait")
    host.advance(5 * HOUR)
    assert waits(asker) == 1
