"""No agent outspends its limit, and the ledger has all that was spent."""

from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from tests.support.days import clear_of_midnight
from tests.support.host import MODEL, eventually
from tests.support.model_server import Hold, call, fail, say
from tests.usage.scenes import CLAUDE, GEMINI, GPT, HOUR, epoch, from_now, in_shell, new_agent, notices

COUNTS = ("input", "cacheRead", "cacheWrite", "output")


def costing(tokens, *calls):
    return say("Ok.", *calls, usage=(tokens - 10, 0, 0, 10))


def step(number, tokens=1000):
    return costing(tokens, call("Bash", command=f"echo {number}"))


def starts(repo, count, **given):
    job = {"project": str(repo), "prompt": "A job.", "title": "A job"} | given
    return in_shell(*[("delegate", job)] * count)


def started_in(host, repo):
    return [row["chat"] for row in host.call("fleet", project=str(repo))["chats"]]


def states(host, chats):
    return sorted(host.settled(chat)["state"] for chat in chats)


def test_a_turn_stops_at_its_limit_and_continues_once(host):
    agent = new_agent(host, turnTokens=2500)
    host.model.script(*map(step, range(7)), "Finished.")
    held = host.say(agent["chat"], "Work.")
    assert (held["state"], held["error"]["code"], len(host.model.requests)) == ("held", "turn_limit", 3)
    assert "2,500 tokens" in held["error"]["message"] and len(notices(host, agent["chat"])) == 1
    host.call("retry", chat=agent["chat"])
    assert (host.settled(agent["chat"])["state"], len(host.model.requests)) == ("held", 6)
    limits = host.call("set_limits", agent=agent["name"], turnTokens=None, hourTurns=3)
    assert (limits["turnTokens"], limits["hourTurns"], limits["today"]["tokens"]) == (None, 3, 6000)
    host.call("retry", chat=agent["chat"])
    done = host.settled(agent["chat"])
    assert (done["reply"], done["turn"]) == ("Finished.", 1)


def test_ten_chats_overshoot_a_daily_limit_by_one_request_at_most(host, repo):
    host.call("set_time_zone", zone="America/New_York")
    host.advance(from_now(host, "2028-03-12T00:30:00-05:00"))  # The clocks go forward in this day.
    agent = new_agent(host, dayTokens=10_000)
    first = Hold(costing(1000))
    # The next day must have room for the other nine, and for the agent each time that it hears from one.
    host.model.script(first, *(costing(100) for _ in range(9)), when="A job.")
    host.model.script(costing(9400, starts(repo, 10)), *(costing(100) for _ in range(15)))
    host.call("steer", chat=agent["chat"], message="Start ten.")
    assert host.settled(agent["chat"])["state"] == "done"
    chats = started_in(host, repo)
    first.release()
    assert states(host, chats) == ["done"] + ["held"] * 9
    limits = host.call("limits", agent=agent["name"])
    assert (limits["today"]["tokens"], limits["reached"]["code"]) == (10_500, "day_limit")
    assert (
        epoch(limits["reached"]["resetsAt"])
        == datetime(2028, 3, 13, tzinfo=ZoneInfo("America/New_York")).timestamp()
    )
    assert host.say(agent["chat"], "My own message still runs.")["reply"] == "Ok."
    assert sum("limit" in each["title"] for each in notices(host, agent["chat"], *chats)) == 1

    host.restart().advance(22 * HOUR)
    assert states(host, chats).count("held") == 9
    host.advance(HOUR / 2)
    eventually(lambda: states(host, chats) == ["done"] * 10, "midnight to let all of them go")
    assert [len(host.entries(chat, "reply")) for chat in chats] == [1] * 10
    assert host.refused("set_time_zone", zone="../etc/passwd")["code"] == "invalid_zone"
    assert host.call("set_time_zone", zone=None)["zone"] == "UTC"


def test_far_from_its_limit_an_agents_chats_run_together(host, repo):
    agent = new_agent(host, dayTokens=10_000_000)
    held = [Hold() for _ in range(3)]
    host.model.script(*held, when="A job.")
    host.model.script(starts(repo, 3))
    host.say(agent["chat"], "Start three.")
    eventually(lambda: all(each.reached.is_set() for each in held))


def test_messages_wait_past_a_dollar_limit_until_it_is_raised(host, repo):
    host.call("configure_model", model="openai/priced", inputPrice=1000, outputPrice=1000)
    agent = new_agent(host, "openai/priced", dayDollars=1)
    host.model.script(costing(1000))
    host.say(agent["chat"], "Spend a dollar.")
    host.model.script(in_shell(("steer", {"chat": agent["chat"], "message": "From a chat."})))
    host.run(repo)
    assert '"waiting"' in host.model.requests[-1].results[0]
    held = host.settled(agent["chat"])
    assert (held["state"], held["error"]["code"], len(held["queued"])) == ("held", "day_limit", 1)
    assert "$1.00 a day" in held["error"]["message"]
    assert host.call("set_limits", agent=agent["name"], dayDollars=50)["warnings"] == []
    assert host.settled(agent["chat"])["state"] == "done" and "From a chat." in host.model.requests[-1].last


def test_an_hours_turns_are_counted_over_any_hour(host, repo):
    agent = new_agent(host, hourTurns=2)
    host.model.script(starts(repo, 3), when="Start three.")
    host.say(agent["chat"], "Start three.")
    chats = started_in(host, repo)
    assert states(host, chats) == ["done", "done", "held"]
    assert host.call("limits", agent=agent["name"])["reached"]["code"] == "hour_limit"
    host.advance(HOUR - 300)
    assert "held" in states(host, chats)
    host.advance(300)
    assert states(host, chats) == ["done"] * 3


def test_an_unknown_price_is_never_zero_and_a_dollar_limit_says_that_it_cannot_hold(host):
    agent = new_agent(host)
    assert MODEL in host.call("set_limits", agent=agent["name"], turnDollars=2)["warnings"][0]
    host.model.script(step(1), costing(500))
    host.say(agent["chat"], "Work.")
    today = host.call("limits", agent=agent["name"])["today"]
    assert (today["dollars"], today["unpricedTokens"]) == (None, 1500)
    assert sum("can't hold" in each["title"] for each in notices(host, agent["chat"])) == 1


@pytest.mark.parametrize(
    "given", [{"dayTokens": 0}, {"dayDollars": -1}, {"hourTurns": 1.5}, {"weekTokens": 1}]
)
def test_a_limit_that_makes_no_sense_is_refused(host, given):
    assert host.refused("set_limits", agent=new_agent(host)["name"], **given)["code"] == "invalid_input"


def test_allowed_models_cover_the_chats_it_starts_and_only_the_user_changes_them(host, repo):
    agent = new_agent(host)
    name, chat = agent["name"], agent["chat"]
    host.call("configure_agent", agent=name, fallbacks=[CLAUDE, GEMINI])
    host.call("configure", chat=chat, model=GPT)
    assert host.call("set_allowed_models", agent=name, models=[GEMINI])["allowedModels"] == [MODEL, GEMINI]
    stopped = host.say(chat, "Hello.")
    assert (stopped["state"], stopped["error"]["code"]) == ("failed", "model_not_allowed")
    assert f"{MODEL}, {GEMINI}" in stopped["error"]["message"] and host.model.requests == []
    assert host.refused("configure", chat=chat, model=CLAUDE)["code"] == "model_not_allowed"

    job = {"project": str(repo), "prompt": "A job.", "model": GEMINI}
    tries = in_shell(
        ("set_limits", {"agent": name, "dayTokens": None}),
        ("set_allowed_models", {"agent": name, "models": None}),
        ("configure_agent", {"agent": name, "fallbacks": [GPT]}),
        ("delegate", job | {"model": GPT}),
        ("delegate", job | {"fallbacks": [MODEL]}),
    )
    host.model.script(fail("spent"), tries)
    host.call("retry", chat=chat, model=MODEL)
    assert host.settled(chat)["runningOn"] == GEMINI
    said = host.model.requests[-1].results[0]
    assert said.count('"not_allowed"') == 3 and "model_not_allowed" in said and "fallback_not_listed" in said
    assert "anthropic" not in {seen.api for seen in host.model.requests}


def test_a_request_that_is_stopped_or_cut_off_mid_stream_counts_as_an_estimate(new_host):
    # On the shared host, another test may have shown the account to be a plan.
    host = clear_of_midnight(new_host())
    host.add_provider("anthropic")
    agent = new_agent(host, CLAUDE, turnTokens=100)
    name, chat = agent["name"], agent["chat"]
    host.model.script(Hold(text="word " * 400), fail("drop"))
    with host.watch("watch_chat", chat=chat) as watch:
        host.call("steer", chat=chat, message="Work.")
        watch.until(lambda update: update["deltas"])
    host.call("stop", chat=chat)
    today = host.call("limits", agent=name)["today"]
    assert today["requests"] == 1 and today["output"] > 0 and today["input"] > 0 and today["dollars"] > 0

    host.call("steer", chat=chat, message="Again.")
    host.until(chat, lambda row: row["until"] or row["state"] == "held")
    host.advance(5)
    assert host.until(chat, lambda row: row["state"] == "held")["error"]["code"] == "turn_limit"
    assert host.call("limits", agent=name)["today"]["requests"] == len(host.model.requests) == 2


def test_the_ledger_equals_what_the_server_counted(new_host, repo):
    host = clear_of_midnight(new_host())
    for api in ("anthropic", "responses"):
        host.add_provider(api)
    agent = new_agent(host, CLAUDE)
    cut = Hold()
    host.model.script(say("", call("Bash", command="true"), usage=(100, 2000, 300, 40)), cut, "word " * 3000)
    host.call("steer", chat=agent["chat"], message="Work.")
    cut.reached.wait(30)
    host.restart().settled(agent["chat"])
    host.say(agent["chat"], "More.")
    assert host.call("compact", chat=agent["chat"])["compacted"] == "now"
    host.call("delete_agent", agent=agent["name"])
    host.advance(24 * HOUR)
    host.model.script(say("Ok.", usage=(500, 1000, 0, 70)))
    chat = host.run(repo, model=GPT, title=None)["chat"]
    host.until(chat, lambda row: row["title"].startswith("Scripted"))
    host.call("delete_thread", chat=chat)

    counted = [seen.usage for seen in host.model.requests + host.model.helper_requests if seen.usage]
    for by in ("agent", "account", "project", "model", "provider"):
        report = host.call("usage_local", by=by, days=2)
        for parts in (report["groups"], report["days"], [report["total"]]):
            assert [sum(part[name] for part in parts) for name in COUNTS] == list(
                map(sum, zip(*counted, strict=True))
            )
    total = report["total"]
    assert (total["requests"], total["turns"], total["compactions"]) == (len(counted), 3, 1) and total[
        "dollars"
    ] > 0
    names = [group["name"] for group in host.call("usage_local", by="agent")["groups"]]
    assert names == [f"{agent['name']} (deleted)", "No agent"]
    assert [group["name"] for group in host.call("usage_local", by="model", days=1)["groups"]] == [GPT]
