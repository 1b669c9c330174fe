"""The frame without a pointer."""

import re

from playwright.sync_api import expect


def tab_to(page, target):
    target.wait_for()
    for _ in range(40):
        if target.evaluate("(element) => element === document.activeElement"):
            return
        page.keyboard.press("Tab")
    raise AssertionError(f"Tab never reaches {target}")


def command(page, words):
    page.keyboard.press("ControlOrMeta+k")
    page.get_by_role("combobox", name="Search").fill(words)
    expect(page.get_by_role("option", selected=True)).to_contain_text(words)
    page.keyboard.press("Enter")


def test_from_the_first_run_to_menus_and_search_by_keyboard(new_host, open_window, repo, axe):
    host = new_host()
    page = open_window(host)
    keys = page.keyboard
    for step in ("Welcome to Lookout", "Connect a model"):
        expect(page.get_by_role("heading", name=step)).to_be_visible()
        expect(page.get_by_role("button", name="Continue")).to_be_focused()
        keys.press("Enter")
    tab_to(page, page.get_by_role("button", name="Open a project"))
    keys.press("Enter")
    folder = page.get_by_role("combobox", name="Folder")
    expect(folder).to_have_value(re.compile("/$"))
    keys.press("ControlOrMeta+a")
    keys.type(f"{repo.parent}/proj")
    expect(page.get_by_role("option")).to_have_text(["projectGit"])
    keys.press("ArrowDown")
    keys.press("Enter")
    expect(folder).to_have_value(f"{repo}/")
    keys.press("Enter")

    message = page.get_by_label("Message", exact=True)
    expect(message).to_be_focused()
    host.model.script("The zeppelin is moored.")
    keys.type("Where is it?")
    keys.press("Enter")
    expect(page.get_by_role("main")).to_contain_text("The zeppelin is moored.")
    chat_url = page.url

    keys.press("ControlOrMeta+Alt+a")
    expect(page).to_have_url(re.compile("/agent/"))
    [agent] = host.call("agents")["agents"]
    keys.press("ControlOrMeta+Alt+ArrowDown")
    expect(page).to_have_url(chat_url)
    expect(message).to_be_focused()

    row = page.get_by_role("navigation").locator("a[data-row]").first
    tab_to(page, page.get_by_role("button", name="Agents", exact=True))
    keys.press("ArrowDown")
    expect(row).to_be_focused()
    keys.press("Shift+F10")
    expect(page.get_by_role("menu")).to_be_visible()
    axe(page)
    keys.type("del")
    expect(page.get_by_role("menuitem", name="Delete agent")).to_be_focused()
    keys.press("Enter")
    expect(page.get_by_role("button", name="Cancel")).to_be_focused()
    keys.press("Escape")
    expect(row).to_be_focused()
    keys.press("?")
    expect(page.get_by_role("dialog", name="Keyboard shortcuts")).to_contain_text("New agent")
    axe(page)
    keys.press("Escape")
    expect(row).to_be_focused()
    keys.press("Enter")
    command(page, "Pin")
    expect(page.get_by_role("list", name="Pinned").get_by_label(agent["name"])).to_be_visible()

    keys.press("ControlOrMeta+k")
    keys.press("ControlOrMeta+]")
    expect(page.get_by_role("tab", name="Chats", selected=True)).to_be_visible()
    keys.type("zepp (")
    expect(page.get_by_role("option")).to_contain_text(["The zeppelin is moored."])
    axe(page)
    keys.press("ControlOrMeta+[")
    expect(page.get_by_role("tab", name="All", selected=True)).to_be_visible()
    expect(page.get_by_role("option", selected=True)).to_contain_text("zeppelin")
    keys.press("Enter")
    expect(page).to_have_url(re.compile(re.escape(chat_url)))

    command(page, "Dark theme")
    expect(page.locator("html")).to_have_css("color-scheme", "dark")
    keys.press("ControlOrMeta+,")
    expect(page.get_by_role("heading", name="Settings")).to_be_visible()
    keys.press("ControlOrMeta+Alt+n")
    expect(page.get_by_role("heading", name="New chat")).to_be_visible()
