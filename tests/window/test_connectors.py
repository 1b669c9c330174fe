"""Connectors in the window: Settings, a chat's chip and + menu, and an agent's profile."""

import base64
import json
import re
from urllib.parse import quote

import httpx2
import pytest
from playwright.sync_api import expect

from tests.support.connector import Local
from tests.support.guarded_server import GuardedServer
from tests.support.model_server import call

CLIPBOARD = ["clipboard-read", "clipboard-write"]


@pytest.fixture
def server():
    with GuardedServer() as server:
        yield server


@pytest.fixture(autouse=True)
def _none_left(host):
    yield
    for row in host.call("connectors")["connectors"]:
        host.call("remove_connector", connector=row["key"])


@pytest.fixture
def hazel(host):
    made = host.call("create_agent", name="Hazel")
    yield made
    host.call("delete_agent", agent=made["agent"])


def declare(folder, **servers):
    (folder / ".lookout").mkdir(exist_ok=True)
    (folder / ".lookout/mcp.json").write_text(json.dumps({"mcpServers": servers}))


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def group(page, name):
    return page.get_by_role("region", name=name, exact=True)


def fits(page):
    wide = "[...document.querySelectorAll('html, .page, .connector-screen')].some((e) => e.scrollWidth > e.clientWidth)"
    return not page.evaluate(wide)


def test_a_remote_connector_is_added_signed_in_to_and_signed_out_of(host, server, open_window, axe):
    page = open_window(host, "/settings/connectors", visits=[server.origin])
    expect(page.get_by_text("No connectors yet")).to_be_visible()
    button(page, "Add custom").click()
    page.get_by_label("ID", exact=True).fill("no spaces")
    page.get_by_label("URL").fill(server.url)
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_be_visible()
    axe(page)
    page.get_by_label("ID", exact=True).fill("ops")
    button(page, "Add everywhere").click()

    button(page, "Test connection").click()
    expect(button(page, "Sign in to ops")).to_be_visible()
    assert server.clients == {}
    axe(page)
    with page.context.expect_page() as opened:
        button(page, "Sign in to ops").click()
    expect(opened.value.get_by_text("go back to Lookout")).to_be_visible()
    assert opened.value.url.startswith(f"{host.url}/oauth/callback/")
    axe(opened.value)
    expect(group(page, "Connection").get_by_text("Ready")).to_be_visible()
    expect(group(page, "Reads").get_by_role("switch", name="status")).to_be_checked()
    expect(group(page, "Changes").get_by_role("switch", name="deploy")).to_be_checked()

    button(page, "Sign out").click()
    expect(button(page, "Sign out")).to_be_hidden()
    page.get_by_label("API key").fill(server.api_key)
    button(page, "Save on this machine").click()
    expect(button(page, "Replace Authorization")).to_be_visible()
    expect(group(page, "Connection").get_by_text("Ready")).to_be_visible()
    assert server.api_key not in page.content()

    button(page, "More for ops").click()
    page.get_by_role("menuitem", name="Remove").click()
    page.get_by_role("dialog").get_by_role("button", name="Remove").click()
    expect(page.get_by_text("No connectors yet")).to_be_visible()


def test_on_a_phone_a_client_is_registered_by_hand_and_the_last_address_pasted(
    host, server, open_window, axe
):
    server.registers = False
    host.call("add_connector", id="ops", url=server.url)
    host.call("test_connector", connector="ops")
    page = open_window(host, "/settings/connectors", phone=True)
    page.evaluate("() => { window.open = () => null }")  # As where pop-ups are blocked.
    button(page, "Sign in to ops").click()
    server.clients["mine"] = {"redirect_uris": [page.get_by_text("/oauth/callback/").inner_text()]}
    page.get_by_label("Its client ID").fill("mine")
    axe(page)
    button(page, "Sign in with this client").click()

    address = httpx2.get(page.get_by_role("link", name="Open its page").get_attribute("href")).headers[
        "location"
    ]
    page.get_by_text("Ended on a page that doesn't load?").click()
    page.get_by_label("That page's address").fill("not that")
    page.keyboard.press("Enter")
    expect(page.get_by_text("isn't the address")).to_be_visible()
    axe(page)
    page.get_by_label("That page's address").fill(address)
    button(page, "Finish sign-in").click()
    expect(page.get_by_text("2 tools")).to_be_visible()
    page.get_by_role("link", name="ops", exact=True).click()
    page.get_by_label("Caller identity").select_option("signed")
    expect(button(page, "Copy public key")).to_be_visible()
    assert fits(page)
    axe(page)


def test_a_paste_is_reviewed_and_a_link_adds_nothing_until_add(host, open_window, axe):
    page = open_window(host, "/settings/connectors")
    button(page, "Paste a config").click()
    page.get_by_label("Config", exact=True).fill("""```json
        "docs": {"url": "https://docs.invalid/mcp", "headers": {"Authorization": "Bearer sk-0123456789abcdef"}},
        "db": {"command": "some-db-mcp", "args": ["--read-only"]}, // the replica
        "broken": {"url": "ftp://docs.invalid"},
        ```""")
    button(page, "Review").click()
    expect(page.get_by_text("Can't be added")).to_be_visible()
    assert "sk-0123456789abcdef" not in page.get_by_role("dialog").inner_text()
    axe(page)
    page.get_by_role("switch", name="db").click()
    button(page, "Add everywhere").click()
    expect(group(page, "Yours").get_by_role("link")).to_have_text(["docs"])

    config = {"command": "npx", "args": ["-y", "some-mcp"], "env": {"API_TOKEN": "tok-0123456789"}}
    query = f"name=linked&config={quote(base64.b64encode(json.dumps(config).encode()))}"
    opened = host.cli("open", f"lookout://mcp/install?{query}").stdout.strip()
    handed = "link=" + quote(f"web+lookout://mcp/install?{query}", safe="")
    for address in (f"{host.url}/mcp/install?{query}", f"{host.url}/mcp/install?{handed}", opened):
        page.goto(address)
        expect(page.get_by_label("Arguments")).to_have_value("-y\nsome-mcp")
        expect(page.get_by_text(re.compile("left out", re.I))).to_be_visible()
        assert "config" not in page.url
    axe(page)
    button(page, "Cancel").click()
    assert len(host.call("connectors")["connectors"]) == 1

    button(page, "Paste a config").click()
    page.get_by_label("Config", exact=True).fill(f"lookout://mcp/install?{query}")
    button(page, "Review").click()
    expect(page.get_by_label("ID", exact=True)).to_have_value("linked")
    button(page, "Add everywhere").click()
    expect(page.get_by_role("heading", name="linked")).to_be_visible()
    assert host.call("connector", connector="linked")["entry"]["env"] == {}


def test_one_pasted_server_gets_an_id_another_header_a_client_and_a_new_key(host, server, open_window):
    page = open_window(host, "/settings/connectors")
    button(page, "Paste a config").click()
    page.get_by_label("Config", exact=True).fill(json.dumps({"url": server.url}))
    page.get_by_label("ID", exact=True).fill("ops")
    button(page, "Review").click()
    button(page, "Add everywhere").click()
    page.get_by_role("link", name="ops", exact=True).click()

    button(page, "Send it in another header").click()
    page.get_by_label("Header", exact=True).fill("X-Team")
    page.get_by_label("API key").fill("the-key-of-the-team")
    button(page, "Save on this machine").click()
    expect(group(page, "Connection").get_by_text("Needs sign-in")).to_be_visible()
    assert any("the-key-of-the-team" in headers.values() for _, headers, _ in server.seen)
    button(page, "Remove X-Team").click()
    page.get_by_role("dialog").get_by_role("button", name="Remove").click()

    page.get_by_text("Sign in as its own client").click()
    page.get_by_label("Client ID").fill("fleet")
    button(page, "Save client").click()
    expect(page.get_by_text(f"Issuer: {server.issuer}")).to_be_visible()
    old = f"kid {host.call('connector_public_key', connector='ops')['kid'][:8]}"
    expect(page.get_by_text(old)).to_be_visible()
    button(page, "More for the key").click()
    page.get_by_role("menuitem", name="Rotate").click()
    button(page, "Rotate").click()
    expect(page.get_by_text(old)).to_be_hidden()
    server.believe(host.call("connector_public_key", connector="ops")["jwk"])
    button(page, "Test connection").click()
    expect(group(page, "Connection").get_by_text("Ready")).to_be_visible()


def test_a_projects_connector_is_trusted_from_the_chip_and_switched_for_one_chat(
    host, model, repo, tmp_path, open_window, axe
):
    model.script("Hello.")
    chat = host.run(repo)["chat"]
    found = host.call("projects", project=str(repo))["projects"][0]
    project, name = found["project"], found["name"]
    page = open_window(host, f"/chat/{chat}")
    button(page, "Model, mode and more").click()
    expect(page.locator(".connectors-chip")).to_have_count(0)
    page.get_by_role("menuitem", name="Connectors").click()
    expect(page).to_have_url(in_project := f"{host.url}/settings/connectors?project={project}")
    page.goto(f"{host.url}/chat/{chat}")
    page.get_by_role("navigation").get_by_text(name, exact=True).click(button="right")
    page.get_by_role("menuitem", name="Connectors and skills").click()
    expect(page).to_have_url(in_project)

    toy = Local(tmp_path / "toy")
    host.call("add_connector", id="toy", command="a-program-that-is-not-there")
    host.call("test_connector", connector="toy")
    declare(repo, toy=toy.entry | {"env": {"TOKEN": "${secret:TOY_TOKEN}", "HOME_DIR": "${HOME}"}})
    page.goto(f"{host.url}/chat/{chat}")
    page.get_by_role("button", name="2 need a look").click()
    expect(page.get_by_text("visualize")).to_be_visible()
    axe(page)
    page.locator(".connector-line", has_text="Needs trust").click()
    expect(group(page, "Needs trust")).to_contain_text(" ".join(toy.entry["args"]))
    axe(page)
    assert toy.pids == []
    button(page, "Trust on this machine").click()
    button(page, "Trust and override").click()
    button(page, "Set TOY_TOKEN").click()
    page.get_by_role("dialog").get_by_label("Value").fill("a-token-for-the-toy")
    page.keyboard.press("Enter")
    expect(group(page, "Connection").get_by_text("Ready")).to_be_visible()
    page.get_by_role("link", name=f"Connectors · {name}").click()
    expect(group(page, "Yours").get_by_text("Overridden")).to_be_visible()
    axe(page)

    page = open_window(host, f"/chat/{chat}", phone=True, dark=True)
    button(page, "1 connector").click()
    expect(page.get_by_text("visualize")).to_be_visible()
    axe(page)
    page.get_by_role("switch", name="toy").click()
    expect(button(page, "0 connectors")).to_be_visible()
    model.script("Nothing to call.")
    host.say(chat, "Again.")
    assert not [name for name in model.requests[-1].tools if name.startswith("mcp__")]


def test_tools_where_identity_and_activity(host, model, repo, server, hazel, open_window, axe):
    server.guard, server.wants_signature = None, True
    host.call("add_connector", id="ops", url=server.url)
    page = open_window(host, "/settings/connectors?connector=yours/ops", permissions=CLIPBOARD)
    page.get_by_label("Caller identity").select_option("signed")
    expect(button(page, "Copy public key")).to_be_visible()
    model.script(call("mcp__ops__deploy", name="site"), "Refused.")
    chat = host.run(repo)["chat"]
    refusal = page.locator(".callout", has_text="Nobody registered that key.")
    refusal.get_by_role("button", name="Copy public key").click()
    expect(page.get_by_text("Copied the public key.")).to_be_visible()
    axe(page)
    server.believe(page.evaluate("navigator.clipboard.readText()"))
    button(page, "Test connection").click()
    expect(refusal).to_be_hidden()
    model.script(call("mcp__ops__deploy", name="site"), "Deployed.")
    host.say(chat, "Deploy it now.")

    button(page, "Exceptions for deploy").click()
    page.get_by_role("menuitemcheckbox", name="Hazel").click()
    expect(page.get_by_text("Off for Hazel")).to_be_visible()
    page.get_by_label("It runs").select_option("chosen")
    group(page, "Where").get_by_role("switch", name="Hazel").click()
    expect(group(page, "Where").get_by_role("switch", name="Hazel")).to_be_checked()
    assert host.call("connector", connector="ops", project=str(repo))["state"] == "not_here"

    activity = group(page, "Activity")
    expect(activity.locator(".badge")).to_have_text(["Done", "Failed"])
    activity.get_by_role("button", name="Audit details").first.click()
    expect(activity).to_contain_text(server.audit[-1]["jti"])
    axe(page)
    activity.get_by_role("link").first.click()
    asked = host.entries(chat, "message")[-1]["seq"]
    expect(page).to_have_url(f"{host.url}/chat/{chat}?at={asked}")
    expect(group(page, "Conversation").get_by_text("Deployed.")).to_be_visible()
    page.get_by_role("button", name="Used ops: deploy site").click()
    expect(page.get_by_text("deploy done")).to_be_visible()
    axe(page)


def test_an_agents_own_connectors_in_its_profile_and_its_plus_menu(host, server, hazel, open_window, axe):
    server.guard = "key"
    declare(host.home / hazel["home"], ops={"url": server.url})
    page = open_window(host, f"/agent/{hazel['agent']}?panel=profile")
    page.get_by_role("button", name="Connectors 1 needs a look").click()
    button(page, "Trust").click()
    expect(page.get_by_role("dialog")).to_contain_text(server.url)
    axe(page)
    page.get_by_role("dialog").get_by_role("button", name="Trust").click()
    button(page, "Add API key").click()
    page.get_by_label("API key").fill(server.api_key)
    page.keyboard.press("Enter")
    expect(page.get_by_text("2 tools")).to_be_visible()
    expect(page.locator(".connectors-chip")).to_have_count(0)
    axe(page)

    button(page, "Model, mode and more").click()
    page.get_by_role("menuitem", name="Connectors").click()
    page.get_by_role("menuitemcheckbox", name="ops").click()
    expect(page.get_by_role("button", name="Connectors 1 on")).to_be_visible()
    page.get_by_role("button", name="ops", exact=True).click()
    expect(page.get_by_role("complementary", name="Side panel")).to_contain_text("Caller identity")
    page.get_by_role("switch", name="deploy").click()
    expect(page.get_by_role("switch", name="deploy")).not_to_be_checked()
    assert host.call("connectors", chat=hazel["chat"])["running"] == 0
