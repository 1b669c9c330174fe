"""The Memory tab, the profile's switches and the Everywhere memory in Settings."""

from playwright.sync_api import expect

from tests.support.host import eventually
from tests.support.model_server import call
from tests.window.browser import fits


def test_memory_is_added_searched_shared_and_forgotten(new_host, open_window, axe):
    host = new_host()
    chat = host.call("create_agent", name="Hazel")["chat"]
    page = open_window(host, f"/chat/{chat}?panel=memory")
    panel, dialog = page.get_by_role("complementary", name="Side panel"), page.get_by_role("dialog")
    expect(panel).to_contain_text("Nothing remembered yet")
    host.model.script(call("Memory", action="save", text="Deploys go out on <b>Friday</b>."))
    host.say(chat, "Remember that.")
    panel.get_by_role("button", name="Add a memory").click()
    dialog.get_by_label("What to remember").fill("The cat is Miso.")
    dialog.get_by_role("button", name="Save").click()
    expect(panel.get_by_role("listitem")).to_have_count(2)
    axe(page)

    panel.get_by_label("Search memory").fill("deploying")
    expect(panel.get_by_role("listitem")).to_have_count(1)
    panel.get_by_role("button", name="<b>Friday</b>").click()
    dialog.get_by_label("What to remember").fill("Deploys go out on Monday.")
    dialog.get_by_label("Applies").select_option(label="Everywhere")
    dialog.get_by_role("button", name="Save").click()
    expect(panel.get_by_role("listitem")).to_contain_text("Saved by Hazel, changed by you")
    expect(panel.get_by_role("listitem")).to_contain_text("Everywhere")
    panel.get_by_role("button", name="Show the memory files").click()
    panel.get_by_text("the-cat-is-miso.md").click()
    expect(panel.get_by_text('by: "you"').first).to_be_visible()

    panel.get_by_role("tab", name="Profile").click()
    panel.get_by_role("button", name="Memory").click()
    panel.get_by_role("switch", name="Learn from its chat").click()
    expect(panel).to_contain_text("Doesn't learn")
    assert host.call("memory_switches", agent="Hazel") == {"learn": False, "readEverywhere": True}

    phone = open_window(host, "/settings/memory", phone=True)
    expect(phone.get_by_text("Deploys go out on Monday.")).to_be_visible()
    assert fits(phone) and phone.get_by_text("Miso").count() == 0
    phone.get_by_role("button", name="Forget").click()
    phone.get_by_role("dialog").get_by_role("button", name="Forget").click()
    eventually(lambda: host.call("memories")["total"] == 0)
