"""The sidebar: organizing agents, what each row says, and staying in step with the host."""

import json
import re
from pathlib import Path

from playwright.sync_api import expect

from lookout.agents.sidebar import SCREENFUL
from tests.support.model_server import Hold, call, fail
from tests.window.browser import fits


def sidebar(page):
    return page.get_by_role("navigation", name="Sidebar")


def row(page, name):
    return sidebar(page).locator("a[data-row]").filter(has=page.get_by_text(name, exact=True))


def status(page, name):
    return row(page, name).locator(".list-row-status")


def names(page, region):
    return sidebar(page).get_by_role("region", name=region, exact=True).locator(".list-row-name")


def choose(target, *labels):
    """Picks from the context menu of `target`, through any submenus."""
    target.click(button="right")
    for label in labels:
        target.page.locator("[role^=menuitem]").get_by_text(label, exact=True).click()


def answer(page, action, text=None):
    if text is not None:
        page.get_by_role("dialog").get_by_role("textbox").fill(text)
    page.get_by_role("dialog").get_by_role("button", name=action, exact=True).click()


def test_organizing_agents_in_one_window_shows_in_another(new_host, open_window, axe):
    host = new_host()
    for name in ("Ash", "Birch", "Cedar"):
        host.call("create_agent", name=name)
    page, other = open_window(host), open_window(host)

    choose(row(page, "Ash"), "Move to", "New section…")
    answer(page, "Add section", "Release")
    expect(names(other, "Release")).to_have_text(["Ash"])
    row(page, "Cedar").drag_to(row(page, "Ash"), target_position={"x": 60, "y": 4})
    expect(names(other, "Release")).to_have_text(["Cedar", "Ash"])
    choose(row(page, "Ash"), "Move to", "No section")
    expect(names(other, "Release")).to_have_text(["Cedar"])

    host.call("create_section", name="Docs")
    docs = sidebar(page).get_by_role("button", name="Docs", exact=True)
    row(page, "Birch").drag_to(docs)
    expect(names(other, "Docs")).to_have_text(["Birch"])
    choose(docs, "Move up")
    expect(names(other, "Agents")).to_have_text(["Ash", "Birch", "Cedar"])
    release = sidebar(page).get_by_role("region", name="Release")
    release.get_by_role("button", name="Release", exact=True).drag_to(docs, target_position={"x": 60, "y": 2})
    expect(names(other, "Agents")).to_have_text(["Ash", "Cedar", "Birch"])
    choose(docs, "Rename")
    answer(page, "Rename", "release")
    expect(page.get_by_role("alert")).to_contain_text("There is already a section called release")
    answer(page, "Rename", "Manual")
    choose(sidebar(page).get_by_role("button", name="Manual", exact=True), "Delete section")
    answer(page, "Delete section")
    expect(names(other, "Manual")).to_have_count(0)
    assert host.call("agent", agent="Birch")["section"] is None

    choose(row(page, "Ash"), "Pin")
    pins = other.get_by_role("list", name="Pinned").get_by_role("link")
    expect(pins).to_have_count(1)
    for number in range(5):
        host.call("create_agent", name=f"Pin {number}", pinned=True)
    choose(row(page, "Birch"), "Pin")
    expect(page.get_by_role("alert")).to_contain_text(re.compile("six|6", re.I))
    expect(pins).to_have_count(6)
    axe(page)
    choose(pins.and_(other.get_by_label("Ash")), "Unpin")
    expect(pins).to_have_count(5)

    choose(row(page, "Ash"), "Archive")
    expect(row(other, "Ash")).to_have_count(0)
    page.get_by_role("button", name="Undo").click()
    choose(row(other, "Ash"), "Archive")
    choose(sidebar(other).get_by_role("button", name="Agents", exact=True), "Show archived")
    expect(names(other, "Archived")).to_have_text(["Ash"])
    row(other, "Ash").click()
    expect(other.get_by_role("region", name="Archived agent").get_by_role("button")).to_have_text("Restore")
    expect(other.get_by_placeholder("Message Ash")).to_have_count(0)

    row(other, "Birch").click()
    choose(row(page, "Birch"), "Delete agent")
    answer(page, "Delete agent")
    expect(other.get_by_text("This agent isn't here")).to_be_visible()


def test_a_status_line_fits_its_width_without_cutting_a_word(new_host, open_window):
    host = new_host()
    said = {
        "Sentences": ("It is **done**. Tests pass. And this one is too long to fit in.", "It is done. Tests pass."),
        "Comma": ("I moved 1,200 rows, and then went on for much longer than any row allows.", "I moved 1,200 rows"),
        "Words": ("Looked into supercalifragilisticexpialidocious-and-then-some today.", "Looked into…"),
        "Unbroken": ("x" * 200, "…"),
        "Chinese": ("测试通过了。" + "然后我继续检查了其余所有的文件" * 3 + "。", "测试通过了。"),
    }  # fmt: skip
    for name, (reply, _) in said.items():
        host.model.script(reply)
        host.say(host.call("create_agent", name=name)["chat"], "Go.")
    page = open_window(host)
    for name, (_, shown) in said.items():
        expect(status(page, name)).to_have_text(shown)
    row(page, "Comma").hover()
    expect(page.get_by_role("tooltip")).to_contain_text(said["Comma"][0])

    def drag_edge_to(x):
        page.get_by_role("separator", name="Sidebar width").hover()
        page.mouse.down()
        page.mouse.move(x, 400, steps=3)
        page.mouse.up()

    drag_edge_to(440)
    expect(status(page, "Words")).to_contain_text("and-then-some")
    drag_edge_to(40)
    page.reload()
    sidebar(page).get_by_role("link", name="Comma, unread").hover()
    expect(page.get_by_role("tooltip")).to_contain_text(said["Comma"][0])

    choose(sidebar(page).get_by_role("link", name="Comma, unread"), "Mark all as read")
    expect(page).to_have_title("(4) Lookout")
    page.get_by_role("button", name="Widen the sidebar").click()
    choose(sidebar(page).get_by_role("button", name="Agents", exact=True), "Mark all as read")
    expect(page).to_have_title("Lookout")


def test_a_projects_chats_are_grouped_and_catch_up_after_a_restart(new_host, open_window, repo, axe):
    host = new_host()
    host.model.script("Shipped it.", call("AskUser", question="Which **port**?"), fail("sign_in"))
    done, asking, _ = (host.run(repo, title=title)["chat"] for title in ("Finished", "Asking", "Broken"))
    host.model.script(hold := Hold(), "Carried on.", when="Take your time.")
    host.delegate(repo, "Take your time.", title="Busy")
    hold.reached.wait()
    page = open_window(host)

    def group(name):
        return sidebar(page).get_by_role("list", name=name).locator(".list-row-name")

    expect(group("Needs you")).to_have_text(["Broken", "Asking"])
    expect(group("Working")).to_have_text(["Busy"])
    expect(group("Done")).to_have_text(["Finished"])
    expect(status(page, "Asking")).to_have_text("Which port?")
    expect(page.get_by_role("heading", name="2 things need you")).to_be_visible()
    axe(page)

    unread = row(page, "Finished").get_by_role("img", name="Unread")
    expect(unread).to_be_visible()
    row(page, "Finished").click()
    expect(unread).to_have_count(0)
    choose(row(page, "Finished"), "Mark unread")
    expect(unread).to_be_visible()
    choose(row(page, "Finished"), "Rename")
    answer(page, "Rename", "Out the door")
    with page.expect_download() as download:
        choose(row(page, "Out the door"), "Export", "As Markdown")
    assert "Shipped it." in Path(download.value.path()).read_text()

    host.env["LOOKOUT_PORT"] = host.url.rpartition(":")[2]
    host.kill()
    expect(page.get_by_text("Reconnecting to Lookout")).to_be_visible()
    host.start().call("delete_thread", chat=asking)
    expect(group("Done")).to_have_text(["Busy", "Out the door"])
    expect(group("Needs you")).to_have_text(["Broken"])
    expect(status(page, "Busy")).to_have_text("Carried on.")
    expect(page.get_by_text("Reconnecting to Lookout")).to_have_count(0)

    choose(row(page, "Out the door"), "Archive")
    choose(row(page, "Broken"), "Archive")
    choose(sidebar(page).get_by_role("button", name="Projects", exact=True), "Archived chats")
    page.get_by_role("button", name="More for Broken").click()
    page.get_by_role("menuitem", name="Delete").click()
    answer(page, "Delete chat")
    page.get_by_role("button", name="Restore Out the door").click()
    expect(page.get_by_text("No archived chats")).to_be_visible()
    assert not host.call("check", chat=done)["archived"]


def test_older_chats_come_with_show_more(new_host, open_window, repo):
    host = new_host()
    host.model.script(*["Done."] * 33)
    chats = [host.run(repo, title=f"Chat {number}")["chat"] for number in range(33)]
    host.call("mark_read", chats=chats)
    page = open_window(host)
    for count in (4, 24):
        expect(names(page, "project")).to_have_count(count)
        page.get_by_role("button", name="Show more").click()
    expect(names(page, "project")).to_have_count(33)
    expect(page.get_by_role("button", name="Show more")).to_have_count(0)


def test_on_a_phone_it_is_a_drawer_whose_menus_open_on_a_long_press(new_host, open_window, axe):
    host = new_host()
    host.call("create_agent", name="Ash")
    host.call("create_section", name="Release")
    page = open_window(host, phone=True)
    expect(sidebar(page)).to_have_count(0)
    page.get_by_role("button", name="Open the sidebar").tap()
    axe(page)

    box, touch = row(page, "Ash").bounding_box(), page.context.new_cdp_session(page)
    point = {"x": box["x"] + 120, "y": box["y"] + 20}
    touch.send("Input.dispatchTouchEvent", {"type": "touchStart", "touchPoints": [point]})
    expect(page.get_by_role("menu")).to_be_visible()
    touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    page.get_by_role("menuitem", name="Move to").tap()
    release = page.get_by_role("menuitemcheckbox", name="Release")
    expect(release).to_be_in_viewport(ratio=1)
    assert not release.get_by_text("Release").evaluate("(label) => label.scrollWidth > label.clientWidth")
    release.tap()
    expect(names(page, "Release")).to_have_text(["Ash"])

    row(page, "Ash").tap()
    expect(sidebar(page)).to_have_count(0)
    expect(page.get_by_label("Message", exact=True)).to_be_in_viewport()
    assert fits(page)


def test_a_long_sidebar_shows_its_first_screenful_before_the_rest_has_come(host, open_window):
    agents = [host.call("create_agent", name=f"Crowd {number}")["agent"] for number in range(SCREENFUL + 1)]
    page, held, released = open_window(host, f"/agent/{agents[-1]}"), [], []

    def relay(socket):
        def heard(message):
            is_later = json.loads(message).get("event", {}).get("reset") is False and '"sections"' in message
            held.append((socket, message)) if is_later and not released else socket.send(message)

        socket.connect_to_server().on_message(heard)

    try:
        page.route_web_socket("**/api/watch", relay)
        page.reload()
        expect(sidebar(page).locator(".agent-row")).to_have_count(SCREENFUL)
        expect(sidebar(page)).to_have_attribute("aria-busy", "true")
        expect(page.get_by_text("This agent isn't here")).to_have_count(0)
        while held:
            socket, message = held.pop(0)
            socket.send(message)
        released.append(True)
        expect(row(page, f"Crowd {SCREENFUL}")).to_have_attribute("aria-current", "page")
        expect(page.get_by_role("textbox", name="Message")).to_be_visible()
    finally:
        page.close()
        for agent in agents:
            host.call("delete_agent", agent=agent)
