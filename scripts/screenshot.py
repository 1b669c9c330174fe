"""Takes the pictures in docs/images: a real host and the real window, with a scripted model playing the parts.

.venv/bin/python scripts/screenshot.py
"""

import io
import re
import sys
import tempfile
from contextlib import closing
from functools import partial
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from PIL import Image
from playwright.sync_api import sync_playwright

from tests.support.host import Host, git, make_repository
from tests.support.model_server import Hold, ModelServer, call, say
from tests.window.browser import PHONE, ROOT, build_window, launch, sign_in_url

QUESTION = "The upload test failed again overnight. Why?"
ANSWER = """Found it. `retry()` waited a fixed second, so all three tries fell inside the storage \
server's restart. It now backs off:

```python
for attempt in range(tries):
    try:
        return send()
    except ConnectionError:
        sleep(min(2**attempt, 30))
```

The test passed 50 runs in a row."""
RELEASE = say(
    "All 14 merges are in, and CI is green.",
    call("AskUser", question="Tag 2.4.0 now?", options=["Tag it", "Wait for the docs"]),
)
CART = '''"""The cart."""


def total(items):
    return sum(i.price for i in items)
'''
CART_TEST = """from cart import total


def test_counts(mug):
    assert total([mug(3)]) == 36
"""
AGENTS = [
    ("Scout", "owl-sky", None, "Watches CI and chases flaky tests", None),
    ("Juniper", "sprout-lime", None, "Keeps the docs true", "The changelog is ready. It covers 14 merges."),
    ("Moss", "bear-coral", "Release", "Cuts releases", RELEASE),
    (
        "Piper",
        "robot-violet",
        "Release",
        "Reviews pull requests",
        "Two reviews are done, one has a real bug.",
    ),
]
CHATS = [
    ("storefront", "Rename cart events", call("AskUser", question="Keep the old names as aliases?")),
    ("billing-api", "Round refunds correctly", "Refunds now round half to even, as invoices do."),
]


def fix_the_cart(host, project):
    (project / "cart.py").write_text(CART)
    git(project, "add", ".")
    git(project, "commit", "-qm", "Add the cart")
    task = "The cart total ignores quantities. Fix it, with a test."
    host.model.script(
        call("Read", path="cart.py"),
        call("Edit", path="cart.py", edits=[{"old": "i.price for", "new": "i.price * i.count for"}]),
        call("Write", path="test_cart.py", content=CART_TEST),
        "Each price is now multiplied by its count. Three mugs cost $36, not $12.",
        when=task,
    )
    return host.run(project, task, title="Count quantities", worktree=True)["chat"]


def stage(host, folder):
    """Plays the scene, and returns the addresses to show."""
    projects = {name: make_repository(folder / name) for name in ("storefront", "billing-api")}
    cart = fix_the_cart(host, projects["storefront"])
    host.advance(20 * 60)
    for project, title, step in CHATS:
        host.model.script(step, when=title)
        host.run(projects[project], title, title=title)
        host.advance(50 * 60)
    made = {}
    for name, avatar, section, description, step in AGENTS:
        made[name] = host.call(
            "create_agent", name=name, avatar=avatar, section=section, description=description
        )
        if step:
            host.model.script(step, when=f"Any news, {name}?")
            host.say(made[name]["chat"], f"Any news, {name}?")
            host.advance(9 * 60)
    scout = made["Scout"]
    host.call(
        "configure_agent",
        agent="Scout",
        instructions="Check CI each morning.\nFix flaky tests at the cause.\n",
    )
    host.call("configure_agent", agent="Scout", projects=["storefront"], showWork=True)
    mornings = {"cron": "0 9 * * 1-5"}
    host.call("create_routine", agent="Scout", name="Morning summary", prompt="Sum up CI.", schedule=mornings)
    (Path(scout["home"]) / "retry.py").write_text("def pause(attempt):\n    return 1\n")
    host.model.script(
        say("", call("Read", path="retry.py")),
        say(
            "",
            call("Edit", path="retry.py", edits=[{"old": "return 1", "new": "return min(2**attempt, 30)"}]),
        ),
        ANSWER,
        "I'll write only if it fails again.",
        when=QUESTION,
    )
    host.say(scout["chat"], QUESTION)
    host.say(scout["chat"], "Nice. Keep an eye on it this week.")
    host.call("mark_read", chats=[scout["chat"], made["Juniper"]["chat"]])
    host.model.script(hold := Hold(), when="Migrate")
    host.delegate(projects["storefront"], "Migrate", title="Migrate the cart to SQLite")
    hold.reached.wait()
    return {
        "agent": f"/agent/{scout['agent']}?panel=profile",
        "changes": f"/chat/{cart}?panel=changes",
        "question": f"/agent/{made['Moss']['agent']}",
    }


def take(browser, host, address, *words, **options):
    """The screen at an address, once it shows these words."""
    with closing(browser.new_page(device_scale_factor=2, reduced_motion="reduce", **options)) as page:
        page.clock.set_system_time(host.call("status")["now"])
        page.goto(sign_in_url(host, address))
        for each in words:
            page.get_by_role("main").get_by_text(re.compile(each)).last.wait_for()
        page.wait_for_load_state("networkidle")
        assert str(host.user_home.parent) not in page.inner_text("body"), "A path of this machine shows."
        return Image.open(io.BytesIO(page.screenshot(caret="hide")))


def side_by_side(screens, gap=48):
    width, height = screens[0].size
    sheet = Image.new("RGB", (len(screens) * (width + gap) + gap, height + 2 * gap), "#e6e6e8")
    for at, screen in enumerate(screens):
        sheet.paste(screen, (gap + at * (width + gap), gap))
    return sheet


def main():
    build_window()
    images, wide = ROOT / "docs/images", {"viewport": {"width": 1280, "height": 746}}
    with tempfile.TemporaryDirectory() as temporary, ModelServer() as model, sync_playwright() as playwright:
        folder = Path(temporary).resolve()
        model.models = ["qwen3-coder"]
        with closing(Host(folder, model).start()) as host:
            at = stage(host, folder)
            shoot = partial(take, launch(playwright, whole=True), host)
            agent = shoot(at["agent"], "Keep an eye on it", "Off", "2 turns", **wide)
            agent.save(images / "window.png", optimize=True)
            changes = shoot(at["changes"], "Merge branch", "Three mugs", color_scheme="dark", **wide)
            changes.save(images / "changes.png", optimize=True)
            phones = [("/", "Needs you"), (at["question"], "Tag it"), ("/settings", "Models")]
            side_by_side([shoot(*each, **PHONE) for each in phones]).save(images / "phone.png", optimize=True)


if __name__ == "__main__":
    main()
