"""Routines and workflows in the window."""

import io
import json

import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.routines.rig import Rig
from tests.support.host import eventually
from tests.support.model_server import Hold, call, fail


def test_routines_are_made_tried_switched_and_read_in_the_window(new_host, open_window, axe):
    rig = Rig(host := new_host())
    page = open_window(host, f"/agent/{rig.agent}?panel=profile&edit=routines", timezone_id="Asia/Tokyo")
    eventually(lambda: host.call("time_zone")["zone"] == "Asia/Tokyo", "the host to take the window's zone")
    dialog = page.get_by_role("dialog")

    page.get_by_role("button", name="New routine").click()
    dialog.get_by_label("Name").fill("Morning summary")
    dialog.get_by_label("Prompt", exact=True).fill("Read my messages.")
    expect(dialog.get_by_role("status", name="Next fires")).to_contain_text(
        "Every day at 9:00 AM (Asia/Tokyo)"
    )
    dialog.get_by_label("Runs", exact=True).select_option("cron")
    dialog.get_by_label("Cron line").fill("*/5 * * * *")
    expect(dialog).to_contain_text("15 minutes is the least here")
    dialog.get_by_label("Runs", exact=True).select_option("weekdays")
    expect(dialog.get_by_role("status", name="Next fires").get_by_role("listitem")).to_have_count(3)
    for command, verdict in [("no-such-tool", "This check is broken"), ("echo 2 unread", "would run now")]:
        dialog.get_by_label("Check first").fill(command)
        dialog.get_by_role("button", name="Test check").click()
        expect(dialog).to_contain_text(verdict)
    axe(page)
    dialog.get_by_role("button", name="Save").click()

    expect(page.get_by_role("button", name="Added routine Morning summary")).to_be_visible()
    [routine] = host.call("routines")["routines"]
    assert routine["schedule"] == {"cron": "0 9 * * 1-5", "zone": "Asia/Tokyo"}
    host.model.script(call("NothingToReport"), fail("rejected"))
    rig.fire(routine)
    rig.fire(routine)
    expect(page.get_by_role("button", name="Routine Morning summary nothing to report")).to_be_visible()
    page.get_by_role("button", name="More for Morning summary").click()
    page.get_by_role("menuitem", name="Run now").click()
    expect(page.get_by_text("Last run failed")).to_be_visible()
    page.get_by_role("switch", name="Morning summary").click()
    line = page.get_by_role("button", name="Morning summary Weekdays 9:00 AM paused")
    assert line.bounding_box()["height"] < 32
    page.get_by_role("button", name="Profile", exact=True).click()
    expect(page.get_by_role("button", name="Routines None on")).to_be_focused()
    page.keyboard.press("Enter")
    assert rig.read(routine)["paused"]

    page.get_by_role("button", name="More for Morning summary").click()
    page.get_by_role("menuitem", name="Run history").click()
    expect(dialog.get_by_role("listitem")).to_contain_text(["by hand", "Nothing to report"])
    expect(dialog).to_contain_text("The latest 1 check that found nothing")
    axe(page)
    page.keyboard.press("Escape")

    page.get_by_role("button", name="More for Morning summary").click()
    page.get_by_role("menuitem", name="Edit").click()
    expect(dialog.get_by_label("Runs", exact=True)).to_have_value("weekdays")
    dialog.get_by_label("Runs", exact=True).select_option("webhook")
    dialog.get_by_role("button", name="Save").click()
    secret = dialog.get_by_role("textbox", name="Secret").input_value()
    assert secret.startswith("whsec_")
    expect(dialog.get_by_role("textbox", name="Webhook URL")).to_have_value(
        rig.read(routine)["webhook"]["url"]
    )
    dialog.get_by_role("button", name="Done").click()
    page.get_by_role("button", name="More for Morning summary").click()
    expect(page.get_by_role("menuitem", name="New secret")).to_be_visible()
    page.get_by_role("menuitem", name="Delete").click()
    dialog.get_by_role("button", name="Delete routine").click()
    expect(page.get_by_text("No routines yet")).to_be_visible()

    watch = rig.create({"everyMinutes": 10}, name="PR watch", runsIn="own")
    Image.new("RGB", (320, 120), "teal").save(drawn := io.BytesIO(), "png")
    (rig.home / "chart.png").write_bytes(drawn.getvalue())
    host.model.script("**Two** reviews wait. ![Load](chart.png)")
    rig.fire(watch)
    expect(page.get_by_role("img", name="Load")).to_have_js_property("naturalWidth", 320)
    page.get_by_role("button", name="Routine PR watch", exact=True).click()
    expect(page).to_have_url(f"{host.url}/chat/{watch['ownChat']}")


@pytest.mark.parametrize("phone", [False, True])
def test_a_workflow_is_scheduled_run_followed_and_resumed(host, model, repo, open_window, axe, phone):
    steps = [
        {"id": "check", "each": ["a.py", "b.py"], "prompt": "Check {{item}}"},
        {"id": "sum", "prompt": "Sum {{check}}"},
    ]
    (folder := repo / ".lookout/workflows").mkdir(parents=True)
    (folder / "review.json").write_text(json.dumps({"steps": steps}))
    (folder / "broken.json").write_text("{")
    project = host.call("create_project", folder=str(repo))["project"]
    model.script(hold := Hold(fail("rejected")), when="Check b.py")
    model.script("All **fine**.", when="Sum [")
    page = open_window(host, f"/project/{project}", phone=phone)

    expect(page.get_by_role("button", name="Run broken")).to_be_disabled()
    page.get_by_role("button", name="More for review").click()
    page.get_by_role("menuitem", name="Schedule…").click()
    page.get_by_role("dialog").get_by_role("button", name="Save").click()
    expect(page.get_by_role("region", name="Workflows")).to_contain_text("Every day at 9:00 AM, next")
    axe(page)
    host.call("schedule_workflow", project=project, workflow="review", schedule=None)
    page.get_by_role("button", name="Run review").click()
    page.get_by_role("dialog").get_by_role("button", name="Run").click()

    card = page.get_by_role("region", name="Workflow review")
    expect(card).to_contain_text("1 of 2")
    hold.release()
    expect(card).to_contain_text("Failed")
    axe(page)
    card.get_by_role("button", name="Resume").click()
    expect(card.get_by_text("All fine.")).to_be_visible()
