"""The message box: its menu, what it suggests, attachments and drafts."""

import re

from playwright.sync_api import expect

from tests.support.host import eventually
from tests.window.chatting import box, button, log, new_agent

GIVE_FILE = """(field, [event, name, size]) => {
    const data = new DataTransfer();
    data.items.add(new File(["x".repeat(size)], name));
    const [Kind, key] = event === "paste" ? [ClipboardEvent, "clipboardData"] : [DragEvent, "dataTransfer"];
    field.dispatchEvent(new Kind(event, { [key]: data, bubbles: true, cancelable: true }));
}"""


def test_the_menu_commands_and_mentions_work_by_keyboard(host, repo, open_window, axe):
    agent = new_agent(host)
    chat = host.run(repo, model=host.add_provider("anthropic"))["chat"]
    page = open_window(host, f"/chat/{chat}")
    expect(box(page)).to_be_focused()
    keys = page.keyboard

    keys.press("Control+/")
    page.get_by_role("menuitemcheckbox", name="Multitask").press("Enter")
    host.until(chat, lambda now: not now["multitask"])
    expect(box(page)).to_be_focused()
    keys.type("/pl")
    keys.press("Enter")
    expect(box(page)).to_have_attribute("placeholder", re.compile("plan mode"))
    keys.type("/exp")
    with page.expect_download() as saved:
        keys.press("Enter")
    assert "Done." in saved.value.path().read_text()

    keys.type("Show @read")
    expect(page.get_by_role("option")).to_have_text(["README.md"])
    axe(page)
    keys.press("Tab")
    keys.type(f"to @{agent['name'][-4:]}")
    expect(page.get_by_role("option")).to_contain_text([agent["name"]])
    keys.press("Enter")
    keys.press("Shift+Enter")
    keys.type("now")
    box(page).dispatch_event("keydown", {"key": "Enter", "isComposing": True})
    keys.type("!")
    keys.press("Enter")
    expect(log(page).get_by_role("article", name="You")).to_have_count(2)
    expect(box(page)).to_be_empty()
    assert host.entries(chat, "message")[-1]["text"] == f"Show @README.md to @{agent['name']} \nnow!"


def test_the_effort_slider_is_one_key_away(new_host, repo, open_window):
    host = new_host()
    host.model.models = ["claude-opus-5-5"]
    chat = host.run(repo, model=host.add_provider("anthropic"))["chat"]
    page = open_window(host, f"/chat/{chat}")
    box(page).press("Control+e")
    expect(page.get_by_role("slider", name="Effort")).to_be_focused()
    page.keyboard.press("ArrowRight")
    effort = host.until(chat, lambda now: now["effort"])["effort"]
    page.keyboard.press("Escape")
    expect(box(page)).to_be_focused()
    expect(log(page)).to_contain_text(f"You set effort to {effort}")


def test_attachments_come_three_ways_and_a_refused_message_stays(host, repo, open_window):
    chat = host.run(repo)["chat"]
    page = open_window(host, f"/chat/{chat}")
    chips = page.get_by_role("list", name="Attachments").get_by_role("listitem")

    box(page).evaluate(GIVE_FILE, ["drop", "huge.log", 21 << 20])
    expect(page.get_by_role("alert")).to_contain_text("huge.log has 21.0 MB, and the limit is 20 MB")
    box(page).evaluate(GIVE_FILE, ["paste", "pasted.txt", 5])
    box(page).evaluate(GIVE_FILE, ["drop", "dropped.txt", 0])
    button(page, "Model, mode and more").click()
    with page.expect_file_chooser() as chooser:
        page.get_by_role("menuitem", name="Attach files").click()
    chooser.value.set_files({"name": "cut.png", "mimeType": "image/png", "buffer": b"\x89PNG\r\n\x1a\n0000"})
    expect(chips).to_have_count(3)

    box(page).fill("Look at these.")
    box(page).press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("truncated or damaged")
    expect(box(page)).to_have_value("Look at these.")
    button(page, "Remove cut.png").click()
    with page.expect_request("**/api/steer") as sent:
        box(page).press("Enter")
    assert sent.value.post_data_json["requestId"]
    expect(log(page).get_by_role("link")).to_contain_text(["pasted.txt", "dropped.txt"])
    expect(chips).to_have_count(0)


def test_a_dropped_folder_is_offered_as_a_project(host, tmp_path, open_window):
    (folder := tmp_path / "my shop").mkdir()
    page = open_window(host, f"/agent/{new_agent(host)['agent']}")
    devtools, dialog = page.context.new_cdp_session(page), page.get_by_role("dialog", name="Add a project")

    def drop():
        data = {"items": [], "files": [str(folder)], "dragOperationsMask": 1}
        for event in ("dragEnter", "dragOver", "drop"):
            devtools.send("Input.dispatchDragEvent", {"type": event, "x": 1000, "y": 100, "data": data})

    drop()
    expect(dialog).to_contain_text("Your browser doesn't say where “my shop” is")
    # Chromium never gives the address, as some other browsers do.
    page.evaluate("(uri) => { DataTransfer.prototype.getData = () => uri }", folder.as_uri())
    drop()
    expect(dialog.get_by_label("Folder", exact=True).and_(page.locator("input"))).to_have_value(str(folder))
    button(dialog, "Add “my shop”").click()
    expect(dialog).to_have_count(0)
    assert [each["name"] for each in host.call("projects")["projects"]] == ["my shop"]


def test_two_windows_keep_in_step_and_typing_is_never_overwritten(host, repo, open_window):
    chat = host.run(repo)["chat"]
    desk, phone = open_window(host, f"/chat/{chat}"), open_window(host, f"/chat/{chat}", phone=True)

    box(desk).fill("Half a thought")
    expect(box(phone)).to_have_value("Half a thought")
    desk.reload()
    expect(box(desk)).to_have_value("Half a thought")

    slow = []
    phone.route("**/api/save_draft", lambda route: slow.append(route))
    with phone.expect_request("**/api/save_draft"):
        box(phone).fill("Typed on the phone")
    box(desk).fill("Typed at the desk")
    host.until(chat, lambda now: now["draft"] == "Typed at the desk")
    host.say(chat, "From elsewhere.")
    expect(log(phone).get_by_text("From elsewhere.")).to_be_visible()
    expect(box(phone)).to_have_value("Typed on the phone")
    slow.pop().continue_()
    phone.unroute("**/api/save_draft")
    expect(box(desk)).to_have_value("Typed on the phone")

    button(phone, "Send").click()
    expect(log(desk).get_by_text("Typed on the phone")).to_be_visible()
    expect(box(desk)).to_be_empty()
    eventually(lambda: host.call("check", chat=chat)["draft"] == "", "the draft to go")


def test_a_new_chat_keeps_its_draft_on_the_host_and_offers_the_projects_files(new_host, repo, open_window):
    host = new_host()
    host.call("create_project", folder=str(repo))
    desk, phone = open_window(host, "/new"), open_window(host, "/new", phone=True)
    box(desk).press_sequentially("Read @rea")
    desk.get_by_role("option", name="README.md").click()
    expect(box(phone)).to_have_value("Read @README.md ")

    button(desk, "Add a project").click()
    desk.get_by_role("tab", name="Scratch").click()
    button(desk, "Open Scratch").click()
    expect(desk.get_by_role("combobox", name="Project").locator(":checked")).to_have_text("Scratch")
    expect(box(desk)).to_have_value("Read @README.md ")
    box(desk).press("Enter")
    expect(log(desk)).to_contain_text("Done.")
    expect(box(phone)).to_be_empty()
    [scratch] = [each for each in host.call("projects")["projects"] if each["scratch"]]
    assert [chat["project"] for chat in host.call("fleet")["chats"]] == [scratch["project"]]
