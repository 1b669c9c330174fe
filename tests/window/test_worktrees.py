"""A chat's work in the window: from the Worktree switch to the remote, and back again."""

import json
from base64 import b64encode
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.support.host import git
from tests.support.repositories import add_remote, commit, in_worktree, shell, write
from tests.window.chatting import button, log, panel, send

CART = "def total(items):\n    return sum(item.price for item in items)\n"


@pytest.mark.parametrize("phone", [False, True])
def test_work_is_reviewed_committed_merged_pushed_and_archived(host, model, repo, open_window, axe, phone):
    commit(repo, {"shop/cart.py": CART, "uv.lock": ""})
    remote, _ = add_remote(repo)
    project = host.call("create_project", folder=str(repo))["project"]
    model.script(
        *shell(
            "sed -i.old 's/price/price * item.count/' shop/cart.py; rm shop/*.old; echo 'Counts count.' > NEWS"
        )
    )
    page = open_window(host, f"/new?project={project}", phone=phone)
    page.get_by_role("switch", name="Worktree").click()
    send(page, "Count the items.")
    expect(log(page).get_by_text("Changed 2 files")).to_be_visible()
    button(log(page), "Worktree setup not run").click()
    expect(log(page).get_by_text("uv sync --frozen")).to_be_visible()

    button(log(page), "Review").click()
    expect(panel(page).get_by_role("region", name="shop/cart.py")).to_contain_text("item.price * item.count")
    expect(panel(page).get_by_text("2 uncommitted files")).to_be_visible()
    axe(page)
    dialog = page.get_by_role("dialog")
    button(panel(page), "Merge branch").click()
    button(dialog, "Merge").click()
    expect(dialog).to_contain_text("only commits merge")
    button(dialog, "Cancel").click()
    button(panel(page), "Commit").click()
    button(dialog, "Commit").click()
    expect(panel(page).get_by_text("1 ahead of main")).to_be_visible()
    button(panel(page), "Merge branch").click()
    button(dialog, "Merge").click()
    button(panel(page), "Push").click()
    expect(page.get_by_text("Pushed main to origin")).to_be_visible()
    assert git(remote, "show", "main:NEWS") == "Counts count."

    folder = Path(host.call("worktrees", project=project)["worktrees"][0]["path"])
    write(folder, {"draft": "1"})
    button(page, "Close the panel").click()
    button(page, "Chat menu").click()
    page.get_by_role("menuitem", name="Archive").click()
    button(dialog, "Remove worktree").click()
    expect(page.get_by_role("dialog", name="The worktree stays")).to_contain_text("draft")


def test_files_are_restored_and_a_message_is_edited(host, model, repo, open_window):
    model.script(*shell("echo Wrong > README.md"))
    chat, folder, _ = in_worktree(host, repo, prompt="A bad idea.")
    page = open_window(host, f"/chat/{chat}")
    dialog = page.get_by_role("dialog")
    button(log(page), "Restore").click()
    button(dialog, "Restore").click()
    expect(log(page).get_by_text("Restored 1 file to before turn 1")).to_be_visible()
    assert (folder / "README.md").read_text() == "A project.\n"
    button(page, "Undo").click()
    expect(log(page).get_by_text("Restored 1 file to before a restore")).to_be_visible()
    assert (folder / "README.md").read_text() == "Wrong\n"

    (message := page.get_by_role("article", name="You")).hover()
    button(message, "Message menu").click()
    page.get_by_role("menuitem", name="Edit and resend").click()
    dialog.get_by_role("textbox").fill("A better idea.")
    button(dialog, "Resend").click()
    expect(message).to_contain_text("A better idea.")
    assert (folder / "README.md").read_text() == "A project.\n"


def test_a_projects_commands_are_read_approved_and_edited(host, repo, open_window, axe):
    hooks = {"after": [{"tools": "Edit", "command": "ruff format"}]}
    file = {"env": {"NODE_ENV": "development"}, "teardown": "docker compose down\u202e"}
    commit(
        repo,
        {
            ".lookout/worktree.json": json.dumps(file),
            ".lookout/hooks.json": json.dumps(hooks),
            "bun.lock": "",
        },
    )
    project = host.call("create_project", folder=str(repo))["project"]
    page = open_window(host, f"/project/{project}")
    group = page.get_by_role("region", name="Worktree", exact=True)
    expect(group).to_contain_text("docker compose down\\u{202e}")
    axe(page)
    for each in (group, page.get_by_role("region", name="Tool hooks")):
        button(each, "Approve").click()
        expect(button(each, "Approve")).to_be_hidden()
    button(group, "Use as setup").click()
    expect(button(group, "Use as setup")).to_be_hidden()
    button(group, "Edit").click()
    page.get_by_label("Teardown").fill("")
    button(page, "Save").click()
    expect(group).not_to_contain_text("docker")

    (saved,) = host.call("projects", project=project)["projects"]
    assert (saved["worktree"]["trust"], saved["hooks"]["trust"]) == ("approved", "approved")
    assert saved["worktree"]["setup"] == "bun install --frozen-lockfile"


def test_a_checkout_of_your_own_is_opened_in_its_project(host, repo, open_window):
    _, clone = add_remote(repo)
    project = host.call("create_project", folder=str(repo))["project"]
    page = open_window(host)
    button(page, "Add a project").first.click()
    page.get_by_role("dialog").get_by_role("combobox").fill(str(clone))
    button(page, "Add “other”").click()
    expect(page.get_by_text("In other")).to_be_visible()
    send(page, "Look around.")
    expect(log(page).get_by_text("Done.")).to_be_visible()

    checked = host.call("check", chat=page.url.rpartition("/")[2])
    assert (checked["project"], checked["folder"]) == (project, str(clone))


def test_a_failed_setup_leaves_the_message_in_the_box(host, model, repo, open_window):
    project = host.call("create_project", folder=str(repo))["project"]
    host.call("configure_project", project=project, setup="echo No registry.; exit 3")
    files = [{"name": name, "data": b64encode(name.encode()).decode()} for name in ("keep.txt", "drop.txt")]
    chat = host.run(repo, "Count the items.", worktree=True, attachments=files)["chat"]

    page = open_window(host, f"/chat/{chat}")
    box = page.get_by_placeholder("Message")
    expect(box).to_have_value("Count the items.")
    expect(page.get_by_text("Not sent. The worktree's setup command")).to_contain_text("No registry.")
    expect(log(page).get_by_text("Count the items.")).to_have_count(0)
    expect(button(page, "Retry")).to_have_count(0)

    host.call("configure_project", project=project, setup="true")
    model.script("Counted.")
    button(page, "Remove drop.txt").click()
    box.fill("Count the items twice.")
    box.press("Enter")
    expect(log(page).get_by_text("Counted.")).to_be_visible()
    expect(box).to_have_value("")
    sent = host.entries(chat, "message")[-1]
    assert [each["name"] for each in sent["attachments"]] == ["keep.txt"]
    asked = json.dumps(model.requests[-1].body)
    assert asked.count("Count the items") == 1 and "twice" in asked and "took back" not in asked
