from playwright.sync_api import expect

from tests.window.browser import fits


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


def test_a_plane_is_started_then_a_machine_is_added_from_its_first_run_and_removed(
    machines, open_window, axe
):
    hub, laptop = machines.make("hub"), machines.make("unnamed")
    page = open_window(hub, "/settings/machines")
    dialog = page.get_by_role("dialog")
    page.get_by_role("button", name="Start a control plane").click()
    dialog.get_by_label("Listen on").fill("nowhere")
    page.keyboard.press("Enter")
    expect(dialog.get_by_role("alert")).to_contain_text("is not HOST:PORT")
    dialog.get_by_label("Listen on").fill("127.0.0.1:0")
    page.keyboard.press("Enter")
    button(page, "Add a machine").click()
    dialog.get_by_label("Name").fill("laptop")
    button(dialog, "Make the line").click()
    line = dialog.locator("code").inner_text()

    other = open_window(laptop, phone=True)
    other.get_by_role("button", name="Join a control plane").click()
    other.get_by_label("Line or code").fill(line)
    button(other, "Join").click()
    number = other.locator(".join-number").inner_text()
    expect(dialog.get_by_role("group", name="laptop asks to join")).to_contain_text(number)
    axe(page)
    assert fits(other)

    button(dialog, "Done").click()
    assert hub.call("open_add_link")["shown"]
    button(dialog, "Approve").click()
    expect(other.get_by_text("Joined", exact=True)).to_be_visible()
    card = page.get_by_role("group", name="laptop", exact=True)
    expect(card).to_contain_text("Online")
    button(card, "Settings of laptop").click()
    other.goto(laptop.url + "/settings/machines")
    button(other, "Settings of hub").click()
    button(card, "Check").click()
    expect(dialog).to_contain_text("2 of 2 machines are online")
    button(dialog, "Done").click()
    axe(page)

    button(card, "Remove").click()
    button(dialog, "Remove").click()
    expect(card).to_have_count(0)
    expect(other.get_by_text("laptop was removed from your machines")).to_be_visible()
    assert fits(other)
    button(other, "Dismiss").click()
    expect(other.get_by_text("laptop was removed from your machines")).to_have_count(0)
    button(page, "Show").click()
    expect(dialog.locator("code")).to_have_text(hub.call("recovery_key")["recoveryKey"])
