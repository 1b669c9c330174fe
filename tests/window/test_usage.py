"""Plans, usage and limits in the window."""

import re

from playwright.sync_api import expect

from tests.support.host import KEY, MODEL, eventually
from tests.support.model_server import call, fail, say
from tests.usage.scenes import HOUR, new_agent, unified


def button(page, name):
    return page.get_by_role("button", name=name)


def test_the_ways_on_from_a_spent_plan(new_host, repo, open_window, axe):
    host = new_host()
    claude = host.add_provider("anthropic")
    host.model.script(
        fail("rate_limit", headers=unified(1.0)), fail("rejected"), fail("rejected"), "Finished."
    )
    chat = host.run(repo, model=claude)["chat"]
    page = open_window(host, f"/chat/{chat}")
    expect(button(page, "Continue on scripted, billed per token")).to_be_visible()
    axe(page)
    button(page, "Other ways to go on").click()
    expect(page.get_by_role("menuitem", name="scripted")).to_have_text(re.compile("Per token"))
    page.get_by_role("menuitem", name="Wait for the reset").click()
    expect(button(page, "Waiting for the model's plan")).to_be_visible()
    axe(page)
    button(page, "Stop waiting").click()
    expect(page.get_by_text("You stopped it")).to_be_visible()

    host.call("retry", chat=chat, wait=True)
    button(page, "Continue on scripted").click()
    host.until(chat, lambda row: row["state"] == "failed")
    page.get_by_role("region", name="The turn stopped").get_by_role("button", name="Retry").click()
    button(page, re.compile("^Stopped: OpenAI refused")).click()
    expect(page.get_by_text("2 times")).to_be_visible()
    page.get_by_role("region", name="The turn stopped").get_by_role("button", name="Retry").click()
    expect(page.get_by_role("article", name="Reply").get_by_text("Finished.")).to_be_visible()
    assert host.settled(chat)["model"] == MODEL

    page.goto(f"{host.url}/project/{host.settled(chat)['project']}")
    button(page, "When a plan runs out").click()
    page.get_by_label("The turn should").select_option("wait")
    button(page, "Save").click()
    expect(button(page, "When a plan runs out")).to_contain_text("Wait for the reset")


def test_an_agents_limits_and_models(new_host, open_window, axe):
    host = new_host()
    agent = new_agent(host, host.add_provider("anthropic"))

    def saved(field, value):
        eventually(lambda: host.call("limits", agent=agent["agent"])[field] == value, field)

    page = open_window(host, f"/agent/{agent['agent']}?panel=profile")
    button(page, "Fallback models").click()
    button(page, "Add a model").click()
    page.get_by_role("option", name="scripted").first.click()
    saved("fallbacks", [MODEL])
    button(page, "Set a daily limit").click()
    button(page, "Set limit").click()
    saved("dayDollars", 10)
    expect(page.get_by_text("a dollar limit can't hold")).to_be_visible()

    button(page, "Limits and access $10.00 a day").click()
    button(page, "Add a limit").click()
    page.get_by_role("menuitem", name="Tokens per turn").click()
    field = page.get_by_role("textbox", name="Tokens per turn")
    for typed in ("1,5", "1.5k"):
        field.fill(typed)
        field.press("Enter")
        expect(page.get_by_text("Enter a whole number")).to_have_count(int(typed == "1,5"))
    saved("turnTokens", 1500)
    axe(page)
    button(page, "Remove dollars per day").click()
    saved("dayDollars", None)
    button(page, "Allowed models").click()
    page.get_by_role("switch", name="Any model").click()
    saved("allowedModels", [agent["model"], MODEL])

    host.model.script(say("", call("Bash", command="true"), usage=(2000, 0, 0, 5)), "Went on.")
    host.say(agent["chat"], "Work.")
    button(page, "Change limits").click()
    expect(page.get_by_role("dialog").get_by_role("textbox", name="Tokens per turn")).to_have_value("1,500")
    page.keyboard.press("Escape")
    button(page, "Continue once").click()
    expect(page.get_by_role("article").get_by_text("Went on.")).to_be_visible()


def test_meters_history_and_accounts_in_settings(new_host, repo, open_window, axe):
    host = new_host(TZ="Africa/Abidjan")
    claude = host.add_provider("anthropic")
    page = open_window(host, "/settings/usage", timezone_id="Asia/Tokyo")
    expect(page.get_by_text("Nothing used in the last 7 days")).to_be_visible()
    host.model.script(*(say("Ok.", usage=(900, 0, 0, 100), headers=unified(used)) for used in (0.2, 0.6)))
    host.run(repo, model=claude)
    host.advance(HOUR / 2)
    host.run(repo, model=claude)
    host.run(repo)
    expect(page.get_by_role("meter", name="5 hours")).to_have_attribute("aria-valuenow", "60")
    expect(page.get_by_text("it runs out")).to_be_visible()
    page.get_by_label("Group").select_option("model")
    shares = page.get_by_role("region", name="History").get_by_role("listitem")
    expect(shares.filter(has_text=claude)).to_contain_text("2K tokens · $0.00")
    expect(shares.filter(has_text=MODEL)).to_contain_text("Unknown price")
    axe(page)
    button(page, "Use it").click()
    expect(page.get_by_label("Time zone")).to_have_value("Asia/Tokyo")

    page.goto(f"{host.url}/settings/models")
    button(page, "More for Anthropic").click()
    page.get_by_role("menuitem", name="Accounts").click()
    page.get_by_label("Label").fill("work")
    page.get_by_label("API key").fill(f"{KEY}-work")
    button(page, "Add account").click()
    button(page, "Remove default").click()
    button(page, "Remove account").click()
    expect(button(page, "Remove default")).to_have_count(0)
    eventually(lambda: host.call("usage")["providers"][1]["accounts"][0]["account"] == "work")
