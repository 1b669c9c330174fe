"""The side panel: an agent's profile, the files and the terminal."""

import os
import re
from pathlib import Path

from playwright.sync_api import expect

from tests.support.host import eventually
from tests.support.model_server import call
from tests.web.client import put_program
from tests.window.browser import fits
from tests.window.chatting import box, button, new_agent, panel


def row(page, title):
    return button(panel(page), re.compile(f"^{title}"))


def test_the_profile_saves_in_place(host, repo, open_window, axe):
    agent, other = new_agent(host), new_agent(host)
    project = host.call("create_project", folder=str(repo))
    page = open_window(host, f"/agent/{agent['agent']}")

    def saved(field, value):
        eventually(lambda: host.call("agent", agent=agent["agent"])[field] == value, f"{field} to be {value}")

    box(page).press("Control+Shift+R")
    name, description = (panel(page).get_by_label(each, exact=True) for each in ("Name", "Description"))
    name.fill(other["name"])
    name.press("Enter")
    expect(panel(page).get_by_role("alert")).to_contain_text("is taken")
    name.press("Escape")
    expect(name).to_have_value(agent["name"])
    expect(panel(page).get_by_role("alert")).to_have_count(0)
    description.fill("Minds the garden.")
    description.blur()
    saved("description", "Minds the garden.")

    row(page, "Model").click()
    panel(page).get_by_role("option", name=re.compile("^scripted")).last.click()
    expect(row(page, "Model")).to_contain_text("scripted")
    row(page, "Projects").click()
    expect(row(page, "Model")).to_have_attribute("aria-expanded", "false")
    panel(page).get_by_role("switch", name=project["name"], exact=True).click()
    saved("projects", [project["project"]])
    panel(page).get_by_role("switch", name="Show work").click()
    saved("showWork", True)
    axe(page)

    panel(page).get_by_role("tab", name="Files").click()
    page.reload()
    expect(panel(page).get_by_role("tab", selected=True)).to_have_text("Files")
    page.goto(f"{host.url}/agent/{agent['agent']}?panel=profile&edit=avatar")
    expect(button(panel(page), "Upload a photo")).to_be_visible()
    picker = panel(page).locator("input[type=file]")
    picker.set_input_files({"name": "notes.png", "mimeType": "image/png", "buffer": b"Not a picture."})
    expect(page.get_by_role("alert")).to_contain_text("notes.png isn't a picture")
    picker.set_input_files({"name": "me.png", "mimeType": "image/png", "buffer": page.screenshot()})
    photo = page.get_by_role("navigation", name="Sidebar").locator(f"img[src^='/photo/{agent['agent']}']")
    eventually(lambda: photo.evaluate("(it) => it.naturalWidth > 0"), "the photo to load")
    assert photo.evaluate("(it) => it.naturalWidth === it.naturalHeight")
    button(panel(page), "Remove photo").click()
    expect(photo).to_have_count(0)


def test_in_a_narrow_window_the_sidebar_makes_room_for_a_chat_and_its_panel(host, open_window):
    at = f"/agent/{new_agent(host)['agent']}?panel=profile"
    page = open_window(host, at, viewport={"width": 721, "height": 700})
    expect(panel(page)).to_be_visible()
    expect(button(page, "Widen the sidebar")).to_be_visible()
    assert page.locator(".message-box").bounding_box()["width"] > 300
    button(page, "Widen the sidebar").click()
    expect(panel(page)).to_have_count(0)
    expect(button(page, "Narrow the sidebar")).to_be_visible()


def test_instructions_merge_with_the_agents_own_changes(host, open_window, axe):
    agent = new_agent(host, instructions="one\ntwo\nthree\nfour\nfive\n")
    kept = Path(agent["home"]) / "AGENTS.md"
    page = open_window(host, f"/agent/{agent['agent']}?panel=profile", phone=True)
    row(page, "Instructions").click()
    field = panel(page).get_by_label("Instructions", exact=True)

    def clash(mine, theirs):
        text = kept.read_text()
        expect(field).to_have_value(text)
        field.fill(text.replace(*mine))
        kept.write_text(text.replace(*theirs))
        field.press("Control+Enter")

    field.fill("A slip")
    field.press("Escape")
    clash(("one", "ONE"), ("five", "FIVE"))
    expect(field).to_have_value("ONE\ntwo\nthree\nfour\nFIVE\n")

    clash(("three", "mine"), ("three", "theirs"))
    expect(panel(page).get_by_label(f"{agent['name']}'s text")).to_have_value(re.compile("theirs"))
    assert fits(page)
    axe(page)
    row(page, "Conversation").click()
    expect(row(page, "Instructions")).to_contain_text("Not saved")
    row(page, "Instructions").click()
    expect(field).to_have_value(re.compile("mine"))
    button(panel(page), "Discard mine").click()

    clash(("theirs", "mine at last"), ("theirs", "theirs again"))
    button(panel(page), "Use mine").click()
    expect(button(panel(page), "Use mine")).to_have_count(0)
    assert kept.read_text() == "ONE\ntwo\nmine at last\nfour\nFIVE\n"

    field.fill("Saved on leaving.")
    button(panel(page), "Close the panel").click()
    eventually(lambda: kept.read_text() == "Saved on leaving.", "the save")


def test_files_follow_the_folder_and_its_links(host, model, tmp_path, open_window, axe):
    agent = new_agent(host)
    home, odd = Path(agent["home"]), "<img src=x onerror=alert(1)>.txt"
    page = open_window(host, f"/agent/{agent['agent']}?panel=files")
    expect(panel(page)).to_contain_text("Its home is empty")

    (tmp_path / "outside.txt").write_text("From elsewhere.")
    (home / odd).symlink_to(tmp_path / "outside.txt")
    (home / "away").symlink_to(tmp_path)
    model.script(call("Write", path="notes/today.md", content="# Today\n\nRain."))
    host.say(agent["chat"], "Take a note.")

    expect(panel(page).get_by_role("listitem").filter(has_text="away")).to_contain_text(
        "Links to a folder outside"
    )
    expect(row(page, "away")).to_have_count(0)
    axe(page)
    row(page, "notes").click()
    row(page, "today.md").click()
    expect(panel(page).get_by_role("heading", name="Today")).to_be_visible()
    model.script(call("Write", path="notes/today.md", content="# Today\n\nSun."))
    host.say(agent["chat"], "Look again.")
    expect(panel(page)).to_contain_text("Sun.")

    button(panel(page), "Home").click()
    row(page, re.escape(odd)).click()
    expect(panel(page)).to_contain_text("From elsewhere.")


def test_files_open_on_the_desktop_only_for_a_window_that_sits_at_it(new_host, repo, tmp_path, open_window):
    opened = tmp_path / "opened"
    for name in ("xdg-open", "open"):
        put_program(tmp_path / "bin", name, f'echo "$*" > {opened}')
    host = new_host(DISPLAY=":test", PATH=f"{tmp_path / 'bin'}:{os.environ['PATH']}")
    address = f"/chat/{host.run(repo)['chat']}?panel=files"
    near = open_window(host, address)
    row(near, "README.md").click()
    button(near, "Open in its app").click()
    eventually(lambda: opened.exists() and opened.read_text() == f"{repo}/README.md\n", "the file to open")

    far = open_window(host, address, extra_http_headers={"X-Forwarded-For": "192.0.2.1"})
    row(far, "README.md").click()
    expect(button(panel(far), "Source")).to_be_visible()
    expect(button(far, re.compile("^(Open in its app|Show in )"))).to_have_count(0)


def test_the_terminal_runs_in_the_chats_folder_and_outlasts_the_page(host, repo, open_window, axe):
    chat = host.run(repo)["chat"]
    page = open_window(host, f"/chat/{chat}")
    button(page, "Side panel").click()
    expect(panel(page).get_by_role("tab", name="Profile")).to_have_count(0)
    panel(page).get_by_role("tab", name="Terminal").click()
    screen = panel(page).locator(".xterm-rows")
    expect(screen).to_contain_text(re.compile(r"[$#]"))
    page.keyboard.type("cat README.md; echo $((6*7))\n")
    expect(screen).to_contain_text(re.compile(r"A project\.\s*42"))
    page.keyboard.press("Shift+Tab")
    expect(panel(page).get_by_role("textbox")).not_to_be_focused()
    axe(page)

    page.reload()
    expect(screen).to_contain_text(re.compile(r"A project\.\s*42"))
    button(panel(page), "End the shell").click()
    expect(button(panel(page), "Start another")).to_be_visible()
    page.reload()
    expect(panel(page)).to_contain_text("No terminal is open")
