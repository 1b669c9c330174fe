import psutil

from tests.browser.site import on, visit
from tests.support.host import eventually
from tests.support.model_server import call


def test_a_chat_uses_a_real_browser_which_never_opens_lookout_and_closes_when_idle(browsing, site, repo):
    host = browsing
    host.model.script(
        visit(site.url),
        on("Search", "type", text="socks", submit=True),
        on("Size", "select", text="L"),
        call("Browser", action="scroll"),
        call("Browser", action="console"),
        on("Report", "download"),
        on("Account", "click"),
        call("Browser", action="tabs"),
        call("Browser", action="screenshot", tab=1),
        call("Browser", action="click", ref='e1"] >> css=*'),
        visit(f"file://{host.home}/lookout.db"),
        visit(host.url),
        visit(f"{site.url}/away?{host.url}"),
    )

    assert host.run(repo)["state"] == "done"

    last = host.model.requests[-1]
    page, typed, picked, _, console, saved, _, tabs, _, bad_ref, file, window, redirected = last.results
    assert page.startswith("<untrusted>\nShop (") and 'heading "Welcome"' in page and "generic" not in page
    assert "Looked for socks" in typed and "Picked L" in picked and "[warning] low stock" in console
    [report] = (repo / "downloads").iterdir()
    assert report.read_text() == "a,b" and str(report) in saved
    assert "1. Shop" in tabs and "2. Sign in" in tabs and "image" in [item.kind for item in last.items]
    assert "needs `ref`" in bad_ref and "http and https" in file and "Lookout itself" in window
    assert "ERR_NAME_NOT_RESOLVED" in redirected

    def children():
        return psutil.Process(host.pid).children(recursive=True)

    assert children()
    host.advance(601)
    eventually(lambda: not children(), "the browser to close")


def test_with_no_browser_installed_the_model_is_told(new_host, repo):
    host = new_host(LOOKOUT_CHROMIUM="/nowhere/chromium")
    host.model.script(visit("http://localhost:9"))
    host.run(repo)
    assert "Neither Chromium nor Chrome" in host.model.requests[-1].results[0]
