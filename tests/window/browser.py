"""Building the window and starting Chromium, for the tests and for scripts."""

import fcntl
import os
import shutil
import subprocess
from pathlib import Path

ROOT = Path(__file__).parents[2]
WINDOW = ROOT / "window"
WIDE = {"viewport": {"width": 1280, "height": 800}}
PHONE = {"viewport": {"width": 390, "height": 844}, "is_mobile": True, "has_touch": True}
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


def build_window():
    """Builds it if a source is newer than the last build. One process builds; the others wait."""
    assert (WINDOW / "node_modules").is_dir(), "The window's packages are missing: run scripts/setup."
    built = ROOT / "src/lookout/web/static/index.html"
    with (WINDOW / "package.json").open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        sources = [*WINDOW.glob("*.*"), *WINDOW.glob("src/**/*.*"), *WINDOW.glob("public/*")]
        if not built.exists() or max(each.stat().st_mtime for each in sources) > built.stat().st_mtime:
            ran = subprocess.run(["npm", "run", "build"], cwd=WINDOW, capture_output=True, text=True)
            assert ran.returncode == 0, ran.stdout + ran.stderr


def launch(playwright, whole=False, flags=()):
    """LOOKOUT_CHROMIUM, else one on PATH, else Playwright's own. The headless shell comes first: it opens a
    page at a sixth of the cost. Only the `whole` browser shows notifications."""
    names = ["chromium-headless-shell"] * (not whole) + ["chromium", "chromium-browser", "google-chrome"]
    program = os.environ.get("LOOKOUT_CHROMIUM") or next(filter(None, map(shutil.which, names)), None)
    return playwright.chromium.launch(executable_path=program, args=[*QUIET, *flags], env=dict(os.environ))


def sign_in_url(host, path="/"):
    return f"{host.url}{path}#{host.call('sign_in_link')['url'].partition('#')[2]}"


def fits(page):
    """Whether nothing makes the page wider than the screen."""
    return page.evaluate("document.body.scrollWidth <= document.documentElement.clientWidth")
