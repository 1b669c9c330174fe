"""Other machines' agents, projects and settings, in one window."""

import re

from playwright.sync_api import expect

from tests.support.model_server import call
from tests.window.browser import fits


def row(page, name):
    return page.get_by_role("navigation", name="Sidebar").locator(".list-row").filter(has_text=name)


def test_an_agent_is_made_and_used_on_a_server_and_waits_out_its_absence(machines, open_window, axe):
    desk, vps = machines.start("desk", "vps-1")
    desk.call("create_agent", name="Ash")
    vps.model.script(call("Write", path="log.txt", content="Day one."), "Noted.", "Still here.")
    page = open_window(desk, "/settings/appearance")

    page.get_by_role("button", name="New agent", exact=True).click()
    expect(page.get_by_role("menuitem")).to_have_text(["This machine", "vps-1"])
    page.get_by_role("menuitem", name="vps-1").click()
    page.wait_for_url(re.compile("/agent/"))
    [agent] = vps.call("agents", machine="vps-1")["agents"]
    box = page.get_by_placeholder(f"Message {agent['name']}")
    box.fill("Keep a log.")
    box.press("Enter")
    expect(row(page, agent["name"])).to_contain_text("vps-1 · Noted.")
    page.get_by_role("button", name="Model, mode and more").click()
    expect(page.get_by_role("menuitem", name="Machine")).to_contain_text("vps-1")
    page.keyboard.press("Escape")
    page.get_by_role("button", name="Side panel").click()
    page.get_by_role("tab", name="Files").click()
    page.get_by_role("button", name="log.txt").last.click()
    expect(page.get_by_text("Day one.").last).to_be_visible()

    machines.cut(vps)
    expect(row(page, agent["name"])).to_contain_text("vps-1 is offline")
    expect(page.get_by_role("region", name="Offline")).to_be_visible()
    box.fill("Are you there?")
    box.press("Enter")
    expect(page.get_by_role("alert").filter(has_text="vps-1").first).to_be_visible()
    expect(box).to_have_value("Are you there?")
    page.get_by_role("button", name="New agent", exact=True).click()
    expect(page.get_by_role("menuitem", name="vps-1")).to_be_disabled()
    page.keyboard.press("Escape")
    row(page, agent["name"]).click(button="right")
    expect(page.get_by_role("menuitem", name="Delete agent")).to_be_disabled()
    page.keyboard.press("Escape")
    axe(page)
    page.keyboard.press("Control+k")
    palette = page.get_by_role("dialog", name="Search")
    palette.get_by_role("combobox").fill("log")
    expect(palette).to_contain_text("Not searched, being offline: vps-1.")
    page.keyboard.press("Escape")
    phone = open_window(desk, f"/agent/{agent['agent']}", phone=True)
    expect(phone.get_by_text("opens here as soon as it is back")).to_be_visible()
    assert fits(phone)

    machines.mend(vps)
    expect(page.get_by_role("region", name="Offline")).to_have_count(0)
    box.press("Enter")
    for each in (page, phone):
        expect(each.get_by_role("main").get_by_text("Still here.")).to_be_visible()


def test_a_project_and_settings_on_another_machine(machines, open_window, repo, axe):
    desk, vps = machines.start("desk", "vps-1")
    vps.call("add_provider", name="attic", api="chat", baseUrl=vps.model.base_url("chat"), test=False)
    vps.model.script("Built there.")
    page = open_window(desk, "/settings/models")
    expect(page.get_by_role("main").get_by_text("OpenAI").first).to_be_visible()
    expect(page.get_by_text("attic")).to_have_count(0)

    page.get_by_role("combobox", name="Machine").select_option("vps-1")
    expect(page.get_by_text("attic").first).to_be_visible()
    page.get_by_role("navigation", name="Settings").get_by_role("link", name="Chat", exact=True).click()
    page.get_by_label("Chats at once").fill("3")
    with page.expect_response("**/api/set_capacity"):
        page.keyboard.press("Enter")
    assert [each["most"] == 3 for each in desk.call("machines")["machines"]] == [False, True]
    axe(page)

    page.get_by_role("button", name="Add a project").click()
    dialog = page.get_by_role("dialog")
    dialog.get_by_label("Machine").select_option("vps-1")
    folder = dialog.get_by_role("combobox", name="Folder")
    expect(folder).to_have_value(f"{vps.user_home}/")
    folder.fill(str(repo))
    dialog.get_by_role("button", name="Add “project”").click()
    expect(page.get_by_role("combobox", name="Project").locator(":checked")).to_have_text("project on vps-1")
    page.get_by_placeholder("Describe the task").fill("Build it.")
    page.keyboard.press("Enter")
    expect(page.get_by_role("main").get_by_text("Built there.")).to_be_visible()
    assert not desk.model.requests

    machines.cut(vps)
    expect(page.get_by_role("region", name="project on vps-1")).to_contain_text("vps-1 is offline")
    page.goto(f"{desk.url}/settings/usage?machine=vps-1")
    expect(page.get_by_text("These settings are kept there")).to_be_visible()
    machines.mend(vps)
    expect(page.get_by_role("heading", name="Usage", exact=True)).to_be_visible()
