"""How long the window takes to open a short chat and a very long one, and how smoothly the long one scrolls."""

import json
import sqlite3
import statistics
import tempfile
from contextlib import closing
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

from bench.report import Report, Table, duration
from tests.support.host import Host, make_repository
from tests.support.model_server import ModelServer, call, say
from tests.window.browser import WIDE, build_window, launch, sign_in_url

SHORT = 50
ITEMS_A_TURN = 5
"""A message, a thought, a line, a call and a reply."""
REPLY = """It **adds** two numbers:

- `a` and `b` are read
- their sum is returned

```python
def add(a, b):
    return a + b
```

That was turn NUMBER."""

# From the change of address to the first frame with the last reply on screen.
OPEN = """async ([path, words]) => {
    const start = path ? performance.now() : 0;
    if (path) history.pushState(null, "", path);
    const shown = () => [...document.querySelectorAll("article p")].some((p) =>
        p.textContent === words && p.checkVisibility({ visibilityProperty: true })
        && p.getBoundingClientRect().bottom < innerHeight);
    do await new Promise(requestAnimationFrame); while (!shown());
    return performance.now() - start;
}"""
SCROLL = """async (pixels) => {
    const list = document.querySelector(".transcript-scroll"), frames = [];
    let last = await new Promise(requestAnimationFrame);
    while (frames.length < 600) {
        list.scrollTop += pixels;
        const now = await new Promise(requestAnimationFrame);
        frames.push(now - last);
        last = now;
    }
    return frames;
}"""


def make_chat(host: Host, project: Path, items: int) -> str:
    """One real turn, copied in the database until the chat has `items`."""
    host.model.script(say("Looking.", call("Read", path="README.md"), thinking="Read it first."), REPLY)
    chat: str = host.run(project, "What does it do?")["chat"]
    with closing(sqlite3.connect(host.home / "lookout.db")) as db, db:
        sql = "SELECT kind, entry FROM entries WHERE chat = ? AND kind != 'epoch' ORDER BY seq"
        turn = db.execute(sql, [chat]).fetchall()
        seq = db.execute("SELECT max(seq) FROM entries WHERE chat = ?", [chat]).fetchone()[0]
        for number in range(2, items // ITEMS_A_TURN + 1):
            for kind, entry in turn:
                seq += 1
                copy = json.loads(entry.replace("NUMBER", str(number))) | {"seq": seq, "turn": number}
                row = chat, seq, kind, json.dumps(copy)
                db.execute("INSERT INTO entries (chat, seq, kind, entry) VALUES (?, ?, ?, ?)", row)
    return chat


def opening(page: Page, url: str, chats: dict[int, str], rounds: int, *, reload: bool) -> dict[int, float]:
    """The median for each size. They take turns, so that a busy machine slows both alike."""
    times: dict[int, list[float]] = {items: [] for items in chats}
    for _ in range(rounds + 1):
        for items, chat in chats.items():
            if reload:
                page.goto(f"{url}/chat/{chat}", wait_until="commit")
            last = f"That was turn {items // ITEMS_A_TURN}."
            times[items].append(page.evaluate(OPEN, [None if reload else f"/chat/{chat}", last]))
            page.wait_for_timeout(400)
    return {items: statistics.median(each[1:]) for items, each in times.items()}


def frames_of(page: Page, pixels: int) -> list[str]:
    frames = page.evaluate(SCROLL, pixels)
    cuts = statistics.quantiles(frames, n=100)
    return [f"{each:.1f} ms" for each in (cuts[49], cuts[94], max(frames))]


def measure(page: Page, host: Host, chats: dict[int, str], rounds: int) -> Report:
    short, long = chats
    page.goto(sign_in_url(host, "/new"))
    page.get_by_role("textbox", name="Message").wait_for()
    opened = []
    for title, reload in (("From another chat", False), ("In a new page", True)):
        took = opening(page, host.url, chats, rounds, reload=reload)
        times = (duration(each / 1000) for each in took.values())
        opened.append((title, *times, f"{took[long] / took[short]:.2f}"))
    scrolled = [("Up, loading on the way", *frames_of(page, -60))]
    page.goto(f"{host.url}/chat/{chats[long]}?at=2")
    page.locator("[data-found]").wait_for(timeout=120_000)
    scrolled.append(("Down, with all of it loaded", *frames_of(page, 60)))
    return Report(
        Table(("Opening", f"{short} items", f"{long:,} items", "Ratio"), opened),
        Table(("A frame while scrolling", "Median", "95th percentile", "Longest"), scrolled),
    )


def run(items: int = 10_000, rounds: int = 9) -> Report:
    build_window()
    with tempfile.TemporaryDirectory() as folder, ModelServer() as model, sync_playwright() as playwright:
        host = Host(Path(folder), model).start()
        try:
            project = make_repository(Path(folder).resolve() / "project")
            chats = {size: make_chat(host, project, size) for size in (SHORT, items)}
            return measure(launch(playwright).new_page(**WIDE), host, chats, rounds)
        finally:
            host.close()
