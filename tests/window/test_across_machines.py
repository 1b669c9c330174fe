"""A team that spans machines, in the window."""

from playwright.sync_api import expect

from tests.post.crew import Crew, ask
from tests.support.host import eventually
from tests.window.browser import fits


def test_a_message_waits_for_a_machine_and_lanes_are_handed_on_the_one_picked(machines, open_window, axe):
    laptop, server = machines.start("laptop", "server")
    crew = Crew(machines, [laptop, server])
    chat = crew.add(laptop, "Hazel")
    crew.add(server, "Bud", "Forty-two.")
    server.run("Scratch", title="Release notes", lane="release/notes")
    machines.cut(server)
    crew.offline(server, laptop)
    crew.do(laptop, "Hazel", ask("Bud", "How many?"))

    page = open_window(laptop, f"/chat/{chat}")
    expect(page.get_by_role("button", name="Asked Bud waits for server, which is offline")).to_be_visible()
    page.set_viewport_size({"width": 390, "height": 844})
    assert fits(page)
    page.set_viewport_size({"width": 1280, "height": 800})
    machines.mend(server)
    expect(page.get_by_role("button", name="Reply from Bud")).to_be_visible()

    page.get_by_role("link", name="Release notes").click(button="right")
    page.get_by_role("menuitem", name="Hand by lane prefix").click()
    dialog = page.get_by_role("dialog")
    expect(dialog.get_by_label("On", exact=True)).to_have_value("server")
    expect(dialog.get_by_text("1 chat: Release notes")).to_be_visible()
    dialog.get_by_label("Agent").select_option(label="Hazel")
    axe(page)
    dialog.get_by_role("button", name="Hand over").click()
    expect(page.get_by_text("Handed 1 chat to Hazel.")).to_be_visible()
    eventually(lambda: any("Release notes" in seen.last for seen in crew.seen("Hazel")))

    server.call("create_routine", agent="Bud", name="Count", prompt="Count.", schedule={"everyMinutes": 60})
    page.get_by_role("link", name="Bud").first.click()
    page.get_by_role("button", name="Added routine Count").click()
    page.get_by_role("switch", name="Count").click()
    eventually(lambda: server.call("routine", routine="Count")["paused"])
