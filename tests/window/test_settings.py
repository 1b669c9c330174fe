"""Settings, a project's settings, and installing the window."""

from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from tests.support.host import eventually
from tests.window.browser import fits


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


@pytest.mark.parametrize("phone", [False, True], ids=["wide", "phone"])
def test_every_page_of_settings_fits_and_is_accessible(host, open_window, axe, phone):
    page = open_window(host, "/settings", phone=phone)
    pages = page.get_by_role("navigation", name="Settings").get_by_role("link")
    expect(pages.first).to_be_visible()
    axe(page)
    for name in pages.all_inner_texts():
        page.get_by_role("main").get_by_role("link", name=name, exact=True).click()
        expect(page.get_by_role("heading", level=2, name=name).first).to_be_visible()
        expect(page.get_by_role("status", name="Loading")).to_have_count(0)
        assert fits(page) and page.locator(".page").evaluate("(it) => it.scrollWidth <= it.clientWidth")
        axe(page, other_theme=not phone)
        if phone:
            expect(pages).to_have_count(0)
            page.get_by_role("link", name="Settings", exact=True).click()


def test_providers_defaults_and_overrides(new_host, open_window, axe):
    host = new_host()
    host.model.models = ["scripted", "small"]
    page = open_window(host, "/settings/models")
    button(page, "Add a provider").click()
    page.get_by_role("tab", name="Local or other server").click()
    page.get_by_label("Address").fill("not an address")
    button(page, "Connect").click()
    expect(page.get_by_role("alert")).to_be_visible()
    axe(page)
    page.get_by_label("Address").fill(host.model.base_url("chat"))
    button(page, "Connect").click()
    expect(page.get_by_text("Connected local")).to_be_visible()

    button(page, "Default model: Lookout's pick (scripted)").click()
    page.get_by_role("option", name="small").first.click()
    button(page, "Default model: small").click()
    page.get_by_role("option", name="Let Lookout pick").click()
    expect(button(page, "Default model: Lookout's pick (scripted)")).to_be_visible()

    page.get_by_role("button", name="Helper model:").click()
    page.get_by_role("combobox", name="Find a model").fill("local sm")
    axe(page)
    page.keyboard.press("Enter")
    expect(button(page, "Helper model: small")).to_be_visible()
    assert host.call("models")["helper"] == "local/small"

    facts = page.get_by_role("button", name="small local ·")
    facts.click()
    for label, value in {"Context window": "32000", "Input": "0.5", "Output": "2"}.items():
        page.get_by_label(label).fill(value)
    button(page, "Save").click()
    expect(facts).to_contain_text("32K tokens · $0.5 in, $2 out")
    facts.click()
    button(page, "Clear overrides").click()
    expect(facts).to_contain_text("128K tokens · price unknown")

    button(page, "More for local").click()
    page.get_by_role("menuitem", name="Remove").click()
    button(page, "Remove provider").click()
    expect(button(page, "Helper model: Each chat's own")).to_be_visible()


def test_the_public_address_is_checked_before_it_is_kept_and_can_be_removed(new_host, open_window, axe):
    host = new_host()
    page = open_window(host, "/settings/devices")
    button(page, "Set address").click()
    elsewhere = f"https://127.0.0.1:{urlsplit(host.model.base_url('chat')).port}"
    for address, cause in {"http://127.0.0.1": "must be HTTPS", elsewhere: "doesn't reach this host"}.items():
        page.get_by_role("textbox", name="Address").fill(address)
        button(page, "Check and save").click()
        expect(page.get_by_role("alert")).to_contain_text(cause)
    axe(page)
    assert host.call("public_address")["address"] is None

    button(page, "Cancel").click()
    host.call("set_public_address", address=elsewhere, check=False)
    button(page, "Remove").click()
    button(page.get_by_role("dialog"), "Remove").click()
    expect(button(page, "Set address")).to_be_visible()
    assert host.call("public_address")["address"] is None


def test_rules_keep_what_was_changed_elsewhere(new_host, open_window):
    host = new_host()
    host.call("save_rules", text="One.\nTwo.\nThree.\n")
    page = open_window(host, "/settings/rules")
    rules = page.get_by_role("textbox", name="Rules")
    rules.fill("Mine.\nTwo.\nThree.\n")
    host.call("save_rules", text="One.\nTwo.\nTheirs.\n")
    rules.blur()
    expect(rules).to_have_value("Mine.\nTwo.\nTheirs.\n")

    rules.fill("Mine again.\nTwo.\nTheirs.\n")
    host.call("save_rules", text="Clash.\nTwo.\nTheirs.\n")
    rules.blur()
    expect(page.get_by_label("The other text")).to_have_value("Clash.\nTwo.\nTheirs.\n")
    button(page, "Use mine").click()
    expect(page.get_by_text("Kept in")).to_be_visible()
    rules.fill("A slip.")
    rules.press("Escape")
    expect(rules).to_have_value("Mine again.\nTwo.\nTheirs.\n")

    rules.fill("Left by a shortcut.\n")
    rules.press("ControlOrMeta+Alt+n")
    eventually(lambda: host.call("rules")["text"] == "Left by a shortcut.\n", "the rules to be saved")


def test_a_project_is_cloned_set_up_and_removed(new_host, open_window, repo, axe):
    host = new_host()
    host.model.models = ["scripted", "gpt-5.6"]
    page = open_window(host, "/settings")
    button(page, "Add a project").click()
    page.get_by_role("tab", name="Clone").click()
    page.get_by_label("Repository").fill(str(repo.parent / "missing"))
    button(page, "Clone").click()
    expect(page.get_by_role("alert")).to_be_visible()
    page.get_by_label("Repository").fill(str(repo))
    button(page, "Clone").click()
    button(page, "Menu of project").click()
    page.get_by_role("menuitem", name="Project settings").click()

    page.get_by_role("textbox", name="Name").fill("Shop")
    page.keyboard.press("Enter")
    page.get_by_role("combobox", name="Mode").select_option("ask")
    page.get_by_role("button", name="Model:").click()
    page.get_by_role("option", name="gpt-5.6").click()
    button(page, "Model: gpt-5.6").click()
    page.get_by_role("slider", name="Effort").press("End")
    expect(page.get_by_role("button", name="Model: gpt-5.6 · ")).to_be_visible()
    axe(page)
    page.keyboard.press("Escape")
    [project] = host.call("projects")["projects"]
    assert (project["name"], project["mode"], project["model"]) == ("Shop", "ask", "openai/gpt-5.6")
    assert project["effort"] == host.call("models")["models"][1]["efforts"][-1]

    button(page, "Menu of Shop").click()
    page.get_by_role("menuitem", name="New agent for this project").click()
    expect(page).to_have_title("Shop · Lookout")
    assert host.call("agent", agent="Shop")["projects"] == [project["project"]]
    page.go_back()
    button(page, "Remove project").click()
    button(page.get_by_role("dialog"), "Remove project").click()
    expect(page.get_by_role("heading", name="Overview")).to_be_visible()
    assert host.call("projects")["projects"] == []


def test_it_installs_and_its_worker_stores_nothing(new_host, open_window):
    host = new_host()
    page = open_window(host, "/settings")
    manifest = page.request.get(f"{host.url}/manifest.webmanifest").json()
    for icon in manifest["icons"]:
        assert page.request.get(host.url + icon["src"]).headers["content-type"].startswith(icon["type"])
    assert page.context.new_cdp_session(page).send("Page.getAppManifest")["errors"] == []
    eventually(lambda: page.evaluate("!!navigator.serviceWorker.controller"), "the service worker")

    host.env["LOOKOUT_PORT"] = host.url.rpartition(":")[2]
    host.kill()
    page.reload()
    expect(page.get_by_role("heading", name="Waiting for Lookout")).to_be_visible()
    host.start()
    expect(page.get_by_role("heading", name="Settings")).to_be_visible()
    assert page.evaluate("caches.keys()") == []
