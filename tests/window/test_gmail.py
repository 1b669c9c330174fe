"""Gmail's page, and the way out of Off for this model."""

import pytest
from playwright.sync_api import expect

from tests.support.google import CLIENT_FILE, Google
from tests.support.host import MODEL
from tests.support.model_server import call

NO_NEW_TAB = "() => { window.open = () => null }"


@pytest.fixture
def google():
    google = Google()
    yield google
    google.close()
    assert google.violations == []


def test_from_the_tile_to_a_linked_account_and_back(new_host, google, open_window, axe, tmp_path):
    host = new_host(LOOKOUT_GOOGLE_URL=google.url)
    page = open_window(host, "/settings/connectors")
    page.get_by_role("link", name="Gmail").click()
    expect(page.get_by_role("region", name="Can't")).to_contain_text("Delete mail")
    page.get_by_label("Client ID").fill("my-project")
    page.get_by_label("Client secret").fill("x")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("ends in .apps")
    axe(page)
    file = {"name": "client.json", "mimeType": "application/json", "buffer": CLIENT_FILE.encode("utf-16")}
    page.locator("form input[type=file]").set_input_files(file)

    def sign_in(button):
        page.evaluate(NO_NEW_TAB)
        page.get_by_role("button", name=button, exact=True).click()
        url = page.get_by_role("link", name="Open its page").get_attribute("href")
        page.get_by_text("Ended on a page that doesn't load?").click()
        page.get_by_label("That page's address").fill(google.consent(url, "me@example.com"))
        page.keyboard.press("Enter")
        expect(page.get_by_text("Connected", exact=True)).to_be_visible()

    sign_in("Add")
    page.get_by_role("button", name="Link another account").click()
    expect(page.get_by_text("Waiting for Google")).to_be_visible()
    page.get_by_role("button", name="Cancel").click()
    expect(page.get_by_text("Waiting for Google")).to_be_hidden()

    host.model.script(call("mcp__gmail_me__send", to="ada@example.org", body="Hello."))
    host.run(tmp_path)
    expect(page.get_by_text("Sent a message to ada@example.org")).to_be_visible()
    google.withdraw("me@example.com")
    host.refused("test_connector", connector="gmail_me")
    expect(page.get_by_text("Needs sign-in", exact=True)).to_be_visible()
    axe(page)
    sign_in("Sign in again")

    page.get_by_role("button", name="Tools").click()
    expect(page.get_by_role("dialog")).to_contain_text("Send mail")
    page.keyboard.press("Escape")
    page.get_by_role("button", name="More for me@example.com").click()
    page.get_by_role("menuitem", name="Unlink").click()
    page.get_by_role("button", name="Unlink").click()
    expect(page.get_by_text("No account yet")).to_be_visible()
    assert google.refresh_tokens == {}


def test_the_chip_says_off_for_this_model_until_training_is_off(new_host, google, open_window, axe, tmp_path):
    host = new_host(LOOKOUT_GOOGLE_URL=google.url)
    google.link(host, "me@example.com")
    chat = host.run(tmp_path, model=host.add_provider("gemini"))["chat"]
    page = open_window(host, f"/chat/{chat}")
    page.get_by_role("button", name="connector").click()
    expect(page.get_by_text("Off for this model")).to_be_visible()
    axe(page)
    page.get_by_role("button", name="Training is off at the provider").click()
    expect(page.get_by_text("7 tools")).to_be_visible()

    agent = host.call("create_agent", name="Hazel")["chat"]
    page.goto(f"{host.url}/chat/{agent}?panel=profile")
    page.get_by_role("button", name="Secrets").click()
    switch = page.get_by_role("switch", name="Give mail to external runtimes")
    switch.click()
    expect(switch).to_be_checked()
    assert host.call("runtime_mail", agent="Hazel")["on"]


def test_an_agents_profile_says_off_for_this_model_too(new_host, google, open_window):
    host = new_host(LOOKOUT_GOOGLE_URL=google.url)
    google.link(host, "me@example.com")
    agent = host.call("create_agent", name="Hazel", model=MODEL)["agent"]
    page = open_window(host, f"/agent/{agent}?panel=profile")
    page.get_by_role("button", name="Connectors").click()
    expect(page.get_by_text("7 tools")).to_be_visible()
    host.call("configure_agent", agent=agent, model=host.add_provider("gemini"))
    expect(page.get_by_text("Off for this model")).to_be_visible()
    page.get_by_role("button", name="Training is off at the provider").click()
    expect(page.get_by_text("7 tools")).to_be_visible()
