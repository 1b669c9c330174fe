"""Takes the README's picture: a real host and the real window, with a scripted model playing the parts.

.venv/bin/python scripts/screenshot.py
"""

import sys
import tempfile
from contextlib import closing
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from playwright.sync_api import sync_playwright

from tests.support.host import Host, make_repository
from tests.support.model_server import Hold, ModelServer, call, say
from tests.window.browser import ROOT, build_window, launch, sign_in_url

QUESTION = "The upload test failed again overnight. Can you find out why?"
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
AGENTS = [
    ("Scout", "owl-sky", None, "Watches CI and chases flaky tests", None),
    ("Juniper", "sprout-lime", None, "Keeps the docs true", "The changelog is ready. It covers 14 merges."),
    ("Moss", "bear-coral", "Release", "Cuts releases", call("AskUser", question="Tag 2.4.0 now?")),
    (
        "Piper",
        "robot-violet",
        "Release",
        "Reviews pull requests",
        "Two reviews are done, one has a real bug.",
    ),
]
CHATS = [
    ("storefront", "Cache product images", "Thumbnails now load from the cache. Tests pass."),
    ("storefront", "Rename cart events", call("AskUser", question="Keep the old names as aliases?")),
    ("billing-api", "Round refunds correctly", "Refunds now round half to even, as invoices do."),
]


def stage(host, folder):
    """Plays the scene, and returns the address of the agent in front."""
    projects = {name: make_repository(folder / name) for name in ("storefront", "billing-api")}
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
    return f"/agent/{scout['agent']}?panel=profile"


def main():
    build_window()
    with tempfile.TemporaryDirectory() as temporary, ModelServer() as model, sync_playwright() as playwright:
        folder = Path(temporary).resolve()
        model.models = ["qwen3-coder"]
        with closing(Host(folder, model).start()) as host:
            address = stage(host, folder)
            page = launch(playwright).new_page(
                viewport={"width": 1280, "height": 760}, device_scale_factor=2, reduced_motion="reduce"
            )
            page.clock.set_system_time(host.call("status")["now"])
            page.goto(sign_in_url(host, address))
            page.get_by_role("main").get_by_text("Keep an eye on it").wait_for()
            page.wait_for_load_state("networkidle")
            assert str(folder) not in page.inner_text("body"), "A path of this machine is in the picture."
            page.screenshot(path=ROOT / "docs/images/window.png", caret="hide")


if __name__ == "__main__":
    main()
