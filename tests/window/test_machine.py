from playwright.sync_api import expect

from tests.support.host import eventually


def test_this_machine_is_backed_up_and_restarted_from_settings(new_host, open_window, axe):
    host = new_host()
    page = open_window(host, "/settings/machine")

    page.get_by_role("button", name="Back up").click()
    expect(page.get_by_text(str(host.home / "backups"))).to_be_visible()
    assert len(list((host.home / "backups").glob("*.tar.gz"))) == 1
    axe(page)

    page.get_by_role("button", name="Restart").click()
    with page.expect_response("**/api/restart") as answer:
        page.get_by_role("dialog").or_(page.get_by_role("alertdialog")).get_by_role(
            "button", name="Restart"
        ).click()
    assert answer.value.json() == {"cutOff": 0}
    eventually(lambda: host.log().count("is up at") == 2)
