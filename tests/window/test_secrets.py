"""Secrets, login cards and the sandbox's switch, in the window."""

import os

import pytest
from playwright.sync_api import expect

from tests.browser.site import Site, on, visit
from tests.support.model_server import call


@pytest.fixture
def agent(new_host):
    host = new_host(LOOKOUT_CHROMIUM=os.environ.get("LOOKOUT_CHROMIUM"))
    return host, host.call("create_agent", name="Jarvis")["chat"]


def test_a_secret_that_was_asked_for_is_added_and_the_profile_keeps_the_rest(agent, open_window, axe):
    host, chat = agent
    host.model.script(
        call("AskSecret", name="DEPLOY_KEY", why="To deploy the site."), "Asked.", "Thanks, deploying."
    )
    host.say(chat, "Deploy.")
    page = open_window(host, f"/chat/{chat}?panel=profile")

    expect(page.get_by_role("button", name="Secrets 1 · 1 missing")).to_be_visible()
    page.get_by_role("button", name="Add secret").click()
    page.get_by_label("Value").fill("short")
    page.keyboard.press("Enter")
    expect(page.get_by_text("8 characters to 8 KB")).to_be_visible()
    axe(page)
    page.get_by_label("Value").fill("a-long-enough-value")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Added", exact=True)).to_be_visible()

    page.get_by_role("button", name="Secrets 1").click()
    to_runtimes = page.get_by_role("switch", name="Give them to external runtimes")
    to_runtimes.click()
    expect(to_runtimes).to_be_checked()
    page.get_by_role("button", name="More for DEPLOY_KEY").click()
    page.get_by_role("menuitem", name="Remove").click()
    page.get_by_role("button", name="Remove").click()
    expect(page.get_by_role("button", name="Secrets None")).to_be_visible()

    page.get_by_role("button", name="Sandbox Off").click()
    page.get_by_role("switch", name="Confine commands and files").click()
    page.get_by_role("switch", name="Network").click()
    expect(page.get_by_role("button", name="Sandbox On · No network")).to_be_visible()
    axe(page)


def test_a_login_is_saved_from_its_card_on_a_phone_and_then_asks_to_fill(agent, open_window, axe):
    host, chat = agent
    with Site() as site:
        sign_in = [visit(f"{site.url}/login"), on("Password", "login", text="me@example.org", submit=True)]
        host.model.script(*sign_in, *sign_in, "Signed in twice.")
        host.call("steer", chat=chat, message="Sign in.")
        page = open_window(host, f"/chat/{chat}", phone=True)

        card = page.get_by_role("form", name=f"Save credential for {site.url} with Jarvis")
        expect(card.get_by_label("Username")).to_have_value("me@example.org")
        card.get_by_label("Password").fill("correct horse")
        axe(page)
        card.get_by_role("button", name="Save").click()
        card = page.get_by_role("form", name="Fill login for")
        card.get_by_role("switch", name="Auto fill").click()
        card.get_by_role("button", name="Allow once").click()

        assert host.until(chat, lambda now: now["state"] == "done")["reply"] == "Signed in twice."
        assert site.posts == [{"user": "me@example.org", "password": "correct horse"}] * 2

    page.goto(f"{host.url}/chat/{chat}?panel=profile")
    page.get_by_role("button", name="Logins 1").click()
    expect(page.get_by_text("Auto fill")).to_be_visible()
    page.get_by_role("button", name="Add login").click()
    page.get_by_label("Site").fill("example.org")
    page.get_by_label("Password").fill("another")
    page.keyboard.press("Enter")
    expect(page.get_by_role("button", name="Logins 2")).to_be_visible()
