"""The consent page, and App access in Settings."""

from playwright.sync_api import expect

from tests.mcp_server.rig import SignIn, ping, query_of
from tests.web.client import visitor
from tests.window.browser import fits


def test_an_app_is_let_in_narrowed_and_revoked(new_host, open_window, axe):
    host = new_host()
    # The window's tests let no request leave the host, so the app's way back is one of its pages.
    app = SignIn(host, "<b>Reviewer</b>", f"{host.url}/settings/apps")
    page = open_window(host, f"/connect/{app.request()}", phone=True)
    expect(page.get_by_role("heading", name="Let <b>Reviewer</b> use Lookout?")).to_be_visible()
    axe(page)
    assert fits(page)
    page.get_by_role("button", name="Deny").click()
    page.wait_for_url("**error=access_denied**")
    expect(page.get_by_text("No apps yet")).to_be_visible()

    page.goto(str(app.authorize().url))
    page.get_by_role("switch", name="Can add projects").click()
    page.get_by_role("button", name="Allow").click()
    page.wait_for_url("**code=**")
    token = app.exchange(query_of(page.url)["code"]).json()["access_token"]
    expect(page.get_by_text("Adds projects")).to_be_visible()
    page.get_by_role("tab", name="Cursor").click()
    expect(page.get_by_text(f'"url": "{host.url}/mcp"')).to_be_visible()

    stop = {"name": "lookout_stop", "arguments": {"chat": "none"}}
    with visitor(host, Authorization=f"Bearer {token}") as http:
        http.post("/mcp", json={"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": stop})
    expect(page.get_by_text("Refused: unknown_chat")).to_be_visible()
    axe(page)
    assert fits(page)

    def choose(item):
        page.get_by_role("button", name="Manage <b>Reviewer</b>").click()
        page.get_by_role("menu").get_by_text(item).click()

    choose("Edit tools")
    page.get_by_role("switch", name="lookout_delete_thread").click()
    expect(page.get_by_role("switch", name="lookout_delete_thread")).not_to_be_checked()
    page.get_by_role("button", name="Done").click()
    expect(page.get_by_text("36 of 37 tools")).to_be_visible()
    choose("Can add projects")
    expect(page.get_by_text("Adds projects")).to_be_hidden()
    [saved] = host.call("apps")["apps"]
    assert (saved["toolsOff"], saved["addsProjects"]) == (["lookout_delete_thread"], False)

    choose("Revoke")
    page.get_by_role("button", name="Revoke").click()
    expect(page.get_by_text("No apps yet")).to_be_visible()
    assert ping(host, token).status_code == 401

    page.goto(f"{host.url}/connect/gone")
    expect(page.get_by_text("Start the sign-in again from the app.")).to_be_visible()
