"""Moving, exporting and importing an agent, in the window."""

import os
import re
import signal
from pathlib import Path

from playwright.sync_api import expect

from tests.support.host import eventually, git
from tests.support.model_server import Hold


def pick(page, agent, item):
    page.get_by_role("navigation").get_by_role("link", name=agent).first.click(button="right")
    page.get_by_role("menuitem", name=item).click()


def test_a_move_shows_its_size_can_be_cancelled_and_ends_on_the_other_machine(
    machines, open_window, axe, repo
):
    laptop, vps = machines.start("laptop", "vps-1")
    git(repo.parent, "clone", "-q", "--bare", str(repo), "origin.git")
    git(repo, "remote", "add", "origin", str(repo.parent / "origin.git"))
    agent, hold = laptop.call("create_agent", name="Scout", projects=[str(repo)]), Hold("Finished here.")
    (Path(agent["home"]) / "data").write_bytes(os.urandom(3 << 20))
    (Path(agent["home"]) / "code").symlink_to(repo)
    laptop.model.script(hold)
    laptop.call("steer", chat=agent["chat"], message="Work.")
    page = open_window(laptop, f"/agent/{agent['agent']}")
    box, moving = page.get_by_placeholder("Message Scout"), page.get_by_role("region", name="Moving")

    pick(page, "Scout", "Move to vps-1")
    dialog = page.get_by_role("dialog")
    expect(dialog).to_contain_text("stay behind: home/code")
    expect(dialog.get_by_role("definition").last).to_have_text(re.compile(r"^[36]\.\d MB$"))
    dialog.get_by_role("button", name="Clone on vps-1").click()
    expect(dialog.get_by_text("On vps-1 too")).to_be_visible()
    axe(page)
    dialog.get_by_role("button", name="Move", exact=True).click()
    expect(page.get_by_text("Moving to vps-1 · finishing its turn")).to_be_visible()
    expect(box).to_be_hidden()
    pick(page, "Scout", "Cancel move")
    expect(box).to_be_visible()

    pick(page, "Scout", "Move to vps-1")
    dialog.get_by_role("button", name="Move", exact=True).click()
    expect(moving).to_contain_text("finishes its turn")
    os.kill(vps.pid, signal.SIGSTOP)
    try:
        hold.release()
        expect(moving.get_by_role("progressbar")).to_have_attribute("value", "50")
        axe(page)
    finally:
        os.kill(vps.pid, signal.SIGCONT)

    expect(page.get_by_text("Moved from laptop to vps-1")).to_be_visible()
    vps.model.script("Hello from the server.")
    box.fill("Where are you?")
    box.press("Enter")
    expect(page.get_by_role("main").get_by_text("Hello from the server.").first).to_be_visible()


def test_an_export_is_a_download_and_an_import_asks_for_what_it_needs(new_host, open_window, axe, tmp_path):
    old, new = new_host(), new_host()
    agent = old.call("create_agent", name="Scout")
    old.call("set_secret", agent="Scout", name="TOKEN", value="a-long-enough-value")
    page = open_window(old, f"/agent/{agent['agent']}")
    pick(page, "Scout", "Export to file")
    page.get_by_role("button", name="Show recovery key").click()
    key = page.get_by_role("dialog").get_by_role("code").inner_text()
    axe(page)
    with page.expect_download() as download:
        page.get_by_role("button", name="Export", exact=True).click()
    download.value.save_as(file := tmp_path / download.value.suggested_filename)
    assert file.name == "Scout.lookout-agent"

    def bring(page):
        with page.expect_file_chooser() as chooser:
            page.get_by_role("button", name="Choose file").click()
        chooser.value.set_files(file)
        page.get_by_role("button", name="Import", exact=True).click()

    page.get_by_role("region", name="Agents").get_by_role("button", name="Agents").first.click(button="right")
    page.get_by_role("menuitem", name="Import agent").click()
    bring(page)
    page.get_by_role("button", name="Replace it").click()
    expect(page.get_by_text("Imported Scout")).to_be_visible()
    copy = eventually(lambda: old.call("agents", archived=True)["agents"])[0]
    page.goto(f"{old.url}/agent/{copy['agent']}")
    expect(page.get_by_role("region", name="Read-only copy")).to_be_visible()
    expect(page.get_by_role("textbox")).to_have_count(0)
    axe(page)

    page = open_window(new, "/")
    for step in ("Step 2 of 3", "Step 3 of 3"):
        page.get_by_role("button", name="Continue").click()
        expect(page.get_by_text(step)).to_be_visible()
    page.get_by_role("button", name="Import an agent").click()
    bring(page)
    page.get_by_label("Recovery key").fill(key)
    axe(page)
    page.keyboard.press("Enter")
    expect(page.get_by_text("Set these again in its profile: TOKEN.")).to_be_visible()
    expect(page.get_by_text("Imported on").first).to_be_visible()
