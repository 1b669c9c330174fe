"""The button that syncs, and the choice between two machines' versions."""

import pytest
from playwright.sync_api import expect

from tests.support.host import eventually
from tests.window.browser import fits
from tests.window.chatting import button


@pytest.mark.parametrize("phone", [False, True])
def test_opening_a_page_syncs_and_a_conflict_is_settled_from_either_machine(
    machines, open_window, axe, phone
):
    hub, laptop = machines.start("hub", "laptop")
    laptop.call("sync_now")
    (laptop.home / "AGENTS.md").write_text("Written by hand.")
    page = open_window(laptop, "/settings/rules", phone=phone)
    expect(button(page, "Synced just now")).to_be_visible()
    eventually(lambda: hub.call("rules")["text"] == "Written by hand.")

    machines.cut(laptop)
    expect(page.get_by_role("button", name="Offline · Synced")).to_be_visible()
    laptop.call("save_rules", text="Indent with <b>tabs</b>.")
    hub.call("save_rules", text="Indent with spaces.")
    hub.call("sync_now")
    if phone:
        page = open_window(hub, "/settings/rules", phone=True)
    machines.mend(laptop)
    choice = page.get_by_role("region", name="Your rules changed on two machines")
    expect(choice.get_by_label("On laptop")).to_have_value("Indent with <b>tabs</b>.")
    expect(choice.get_by_label("On hub")).to_have_value("Indent with spaces.")
    axe(page)
    assert fits(page)

    button(page, "Keep this machine's" if phone else "Use the other machine's").click()
    expect(choice).to_be_hidden()
    expect(page.get_by_label("Rules", exact=True)).to_have_value("Indent with spaces.")
    assert laptop.call("rules")["text"] == "Indent with spaces."
