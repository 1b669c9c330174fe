"""A provider's accounts: their keys, their windows, which one a request takes, and when they run out."""

import pytest

from tests.support.host import KEY
from tests.support.model_server import call, fail, say
from tests.usage.scenes import HOUR, from_now, new_provider, unified, usage_of


def keys(host):
    return [seen.headers["x-api-key"].removeprefix(f"{KEY}-") for seen in host.model.requests]


def test_a_chat_stays_on_a_warm_account_and_leaves_a_spent_one(host, repo):
    model = new_provider(host, "anthropic", "home", "work")
    thought = say("", call("Bash", command="true"), thinking="Signed for home.", headers=unified(0.5))
    host.model.script(
        thought, fail("rate_limit", headers=unified(1.0, reset=600)), say("A", headers=unified(0.7))
    )
    chat = host.run(repo, model=model)["chat"]
    assert keys(host) == ["home", "home", "work"] and "Signed for home." not in host.model.requests[-1].text
    home, work = usage_of(host, model)["accounts"]
    assert (home["account"], home["state"], home["closed"][0]["window"]) == ("home", "spent", "5h")
    assert [(each["window"], each["usedPercent"]) for each in work["windows"]] == [("5h", 70), ("7d", 10)]

    host.advance(700)
    assert usage_of(host, model)["accounts"][0]["state"] == "open"
    host.say(chat, "While the cache is warm.")
    host.advance(HOUR)
    host.say(chat, "Once it is cold.")
    assert keys(host)[3:] == ["work", "home"]


def test_a_reply_that_fills_a_window_closes_the_account_before_the_next_request(host, repo):
    model = new_provider(host)
    host.model.script(say("", call("Bash", command="true"), headers=unified(1.0)))
    assert host.run(repo, model=model)["state"] == "quota" and len(host.model.requests) == 1


def test_accounts_are_added_listed_and_removed(host, repo):
    def labels(name):
        found = [each for each in host.call("providers")["providers"] if each["name"] == name]
        return [account["label"] for each in found for account in each["accounts"]]

    host.call("add_provider", name="openai", account="Spare", key=f"{KEY}-spare")
    assert labels("openai") == ["default", "spare"]
    elsewhere = {"name": "openai", "account": "other", "key": KEY, "baseUrl": f"{host.model.url}/other"}
    assert host.refused("add_provider", **elsewhere)["code"] == "address_differs"
    assert host.refused("add_provider", name="openai", account="a b", key=KEY)["code"] == "invalid_name"
    assert host.refused("remove_provider", name="openai", account="default")["code"] == "from_environment"
    assert host.refused("remove_provider", name="openai", account="none")["code"] == "unknown_account"

    host.model.script(fail("spent"), fail("sign_in"))
    assert "openai --account spare" in host.run(repo)["error"]["next"]
    host.call("remove_provider", name="openai", account="spare")
    assert labels("openai") == ["default"]

    name = new_provider(host, "chat", "one", "two").partition("/")[0]
    host.call("add_provider", name=name, baseUrl=f"{host.model.url}/moved", key=KEY, test=False)
    assert labels(name) == ["default"]
    host.call("remove_provider", name=name, account="default")
    assert labels(name) == []


def test_the_forecast_comes_after_twenty_minutes_of_readings(host, repo):
    model = new_provider(host)
    host.model.script(
        *(
            say("Ok.", headers=unified(0.4 + step / 10, 0.1 + step / 100, 4 * HOUR - 900 * step))
            for step in range(3)
        )
    )
    chat = host.run(repo, model=model)["chat"]
    host.advance(900)
    host.say(chat, "More.")
    assert usage_of(host, model)["forecast"] is None
    host.advance(900)
    host.say(chat, "More.")

    provider = usage_of(host, model)
    forecast, (hours, week) = provider["forecast"], provider["accounts"][0]["windows"]
    assert (forecast["window"], forecast["span"]["readings"]) == ("5h", 3)
    assert forecast["ratePerHour"] == hours["ratePerHour"] == pytest.approx(40, rel=0.05)
    assert from_now(host, forecast["emptyAt"]) == pytest.approx(HOUR, rel=0.05)
    assert from_now(host, forecast["reopensAt"]) == pytest.approx(3.5 * HOUR, rel=0.05)
    assert from_now(host, week["emptyAt"]) == pytest.approx(22 * HOUR, rel=0.05)

    account = model.partition("/")[0]
    [group] = [each for each in host.call("usage_local", by="account")["groups"] if each["name"] == account]
    assert group["weekPercent"] == {account: 2} and group["dollars"] == 0

    host.call("add_provider", name=account, account="metered", key=KEY, test=False)
    assert usage_of(host, model)["forecast"]["emptyAt"] is None
