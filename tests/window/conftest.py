"""Fixtures for tests that drive the window in Chromium, against a real host.

    def test_something(host, open_window, axe):
        page = open_window(host, f"/chat/{chat}")
        axe(page)

An error in the console, an uncaught exception, a breach of the page's policy or a request to another
origin fails the test.
"""

import asyncio
import os
import re
from functools import cache

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.sharing import delete_agents, delete_projects, running_host
from tests.window.browser import PHONE, WIDE, WINDOW, build_window, launch, sign_in_url

PATIENCE_MS = 30_000
# Playwright keeps its own browsers under the home folder, which the tests replace after this is imported.
REAL_HOME = os.environ.get("HOME", "")
# Chromium logs each refused call, each try at a host that is down, and each answer that a kill cut short.
# The page handles them all.
HANDLED = re.compile(
    r"status of 4\d\d|WebSocket connection to"
    r"|net::ERR_(CONNECTION|EMPTY|INTERNET|SOCKET_NOT_CONNECTED|CONTENT_LENGTH_MISMATCH|INCOMPLETE_CHUNKED)"
)
# A test's page is closed before optimised code has repaid its compiling.
UNOPTIMISED = "--js-flags=--no-opt --no-maglev"
REPORT_BREACHES = """addEventListener("securitypolicyviolation",
    (event) => console.error(`CSP: ${event.violatedDirective} blocked ${event.blockedURI}`))"""
SERIOUS_RULES_ONLY = """axe.configure({rules: axe._audit.rules
    .filter((rule) => ["minor", "moderate"].includes(rule.impact)).map(({id}) => ({id, enabled: false}))})"""


@pytest.fixture(scope="session")
def _shared_host(tmp_path_factory):
    """In place of the usual one, whose clock other tests move away from the page's."""
    with running_host(tmp_path_factory, "window") as host:
        yield host


@pytest.fixture
def host(host):
    """Each test finds an empty sidebar, which is also quicker to draw and to check."""
    yield host
    delete_agents(host)
    delete_projects(host)


@pytest.fixture(scope="session")
def _chromium():
    """Playwright's blocking API marks its event loop as running in this thread, which would keep
    pytest-asyncio from running its own. So the mark is there only during a test of the window."""
    build_window()
    expect.set_options(timeout=PATIENCE_MS)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HOME", REAL_HOME)
        playwright = sync_playwright().start()
    loop = asyncio.get_running_loop()
    try:
        asyncio._set_running_loop(None)
        yield cache(lambda whole: launch(playwright, whole, [UNOPTIMISED])), loop
    finally:
        asyncio._set_running_loop(loop)
        playwright.stop()
        asyncio._set_running_loop(None)


@pytest.fixture
def browser(_chromium):
    chromium, loop = _chromium
    asyncio._set_running_loop(loop)
    yield chromium
    asyncio._set_running_loop(None)


@pytest.fixture
def open_window(browser):
    """Opens the window at a path, as a new device. `phone` is 390 px wide, with touch. `visits` are the
    other origins that it may open, such as a sign-in page. Other options go to Playwright's `new_context`."""
    contexts, faults = [], []

    def open(host, path="/", *, phone=False, dark=False, sign_in=True, visits=(), **options):
        def logged(message):
            if message.type == "error" and not HANDLED.search(message.text):
                faults.append(message.text)

        def requested(request):
            if not request.url.startswith((host.url, "blob:", "data:", *visits)):
                faults.append(f"A request left the host: {request.url}")

        usual = {"color_scheme": "dark" if dark else "light", "reduced_motion": "reduce", "locale": "en-US"}
        usual["timezone_id"] = "UTC"  # A host that keeps UTC would take any other for the user's.
        whole = "notifications" in options.get("permissions", ())
        context = browser(whole).new_context(**(PHONE if phone else WIDE) | usual | options)
        contexts.append(context)
        context.set_default_timeout(PATIENCE_MS)
        context.add_init_script(REPORT_BREACHES)
        context.on("console", logged)
        context.on("request", requested)
        context.on("weberror", lambda error: faults.append(error.error.stack or str(error.error)))
        context.on("dialog", lambda dialog: (faults.append(f"A browser {dialog.type}"), dialog.dismiss()))
        page = context.new_page()
        page.goto(sign_in_url(host, path) if sign_in else host.url + path)
        page.get_by_role("heading", level=1).first.wait_for(state="attached")
        return page

    yield open
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture(scope="session")
def axe(_chromium):
    """Checks what a page shows now with axe-core, in light and in dark. A serious finding fails.
    `other_theme=False` is for a screen whose colours another check has covered."""
    source = (WINDOW / "node_modules/axe-core/axe.min.js").read_text()

    def check(page, *, other_theme=True):
        if not page.evaluate("'axe' in window"):
            page.evaluate(source)
            page.evaluate(SERIOUS_RULES_ONLY)
        dark = page.evaluate("matchMedia('(prefers-color-scheme: dark)').matches")
        found = []
        # The other theme differs only in colour. The page's own comes last, and so stays.
        for is_dark, only in [(not dark, {"runOnly": ["color-contrast"]})] * other_theme + [(dark, {})]:
            scheme = "dark" if is_dark else "light"
            page.emulate_media(color_scheme=scheme)
            options = {"resultTypes": ["violations"], "preload": False} | only
            found += [
                f"{scheme}: {violation['id']}: {node['html'][:200]}: {node['failureSummary']}"
                for violation in page.evaluate("async (o) => (await axe.run(o)).violations", options)
                if violation["impact"] in ("serious", "critical")
                for node in violation["nodes"]
            ]
        assert not found, "\n".join(found)

    return check
