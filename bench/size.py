"""Start-up and the sidebar with much stored, against a tenth of it."""

import statistics
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

from bench.report import Report, Table, duration
from tests.support.host import Host, make_repository
from tests.support.model_server import ModelServer, call
from tests.support.stored import grow
from tests.window.browser import WIDE, build_window, launch, sign_in_url

PROJECTS = 5
CHATS_AN_AGENT = 20
SETTLE = 2
"""Seconds in which a host that has just started loads its web server."""

# From the start of a page's load to the frame after the one that first has the sidebar, and then all its rows.
PAINTED = """window.painted = (async () => {
    const times = [];
    for (const selector of ["nav.sidebar .agent-row", "nav.sidebar[aria-busy=false]"]) {
        while (!document.querySelector(selector)) await new Promise(requestAnimationFrame);
        await new Promise((done) => setTimeout(done));
        times.push(performance.now() / 1000);
    }
    return times;
})()"""


def fill(host: Host, folder: Path, chats: int) -> None:
    """One real chat in each project, some in a worktree, and one real agent. The rest are copies."""
    for number in range(PROJECTS):
        host.model.script(call("Bash", command="seq 200"), "It counts to 200.")
        host.run(make_repository(folder / f"project{number}"), worktree=number % 2 == 1)
    host.model.script("The build is **green**. Nothing else has changed.")
    host.say(host.call("create_agent", name="Agent 0")["chat"], "How is the build?")
    host.kill()
    grow(host.home, chats, chats // CHATS_AN_AGENT)


def starting(host: Host) -> dict[str, float]:
    host.kill()
    began = time.monotonic()
    host.start()
    took = time.monotonic() - began
    time.sleep(SETTLE)
    return {"Start-up": took}


def stir(host: Host) -> None:
    """A turn, so that the host can't answer from what it kept of the last reading."""
    host.say(host.call("agent", agent="Agent 0")["chat"], "Any news?")
    time.sleep(0.1)


def watching(host: Host) -> dict[str, float]:
    stir(host)
    began = time.monotonic()
    with host.watch("watch_sidebar") as watch:
        update, first = watch.next(), time.monotonic() - began
        while update["more"]:
            update = watch.next()
        return {
            "The host sends the first screenful": first,
            "The host sends every row": time.monotonic() - began,
        }


def painting(host: Host, page: Page) -> dict[str, float]:
    stir(host)
    page.reload(wait_until="commit")
    first, whole = page.evaluate("window.painted")
    page.wait_for_timeout(300)
    return {"The window shows the first screenful": first, "The window has every row": whole}


def run(chats: int = 10_000, rounds: int = 5) -> Report:
    build_window()
    sizes = (chats // 10, chats)
    with tempfile.TemporaryDirectory() as root, ModelServer() as model, ExitStack() as stack:
        hosts = [Host(Path(root, str(size)).resolve(), model) for size in sizes]
        for host, size in zip(hosts, sizes, strict=True):
            stack.callback(host.start().close)
            fill(host, host.user_home, size)
        taken = [[starting(host) for host in hosts] for _ in range(rounds)]
        taken += [[watching(host) for host in hosts] for _ in range(rounds * 3)]
        browser = launch(stack.enter_context(sync_playwright()))
        pages = [browser.new_page(**WIDE) for _ in hosts]
        for page, host in zip(pages, hosts, strict=True):
            page.add_init_script(PAINTED)
            page.goto(sign_in_url(host))
            page.evaluate("window.painted")
        taken += [[painting(*each) for each in zip(hosts, pages, strict=True)] for _ in range(rounds * 2)]
    rows = []
    for name in dict.fromkeys(name for small, _ in taken for name in small):
        small, large = (
            statistics.median(pair[at][name] for pair in taken if name in pair[at]) for at in (0, 1)
        )
        rows.append((name, duration(small), duration(large), f"{large / small:.2f}"))
    header = (f"{size:,} chats, {size // CHATS_AN_AGENT} agents" for size in sizes)
    return Report(Table(("", *header, "Ratio"), rows))
