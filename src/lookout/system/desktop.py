"""Handing a file or a link to this machine's desktop, if it has one."""

import shutil
import subprocess
import sys
import threading
from collections.abc import Mapping
from contextlib import suppress


def opener(env: Mapping[str, str]) -> str | None:
    """With no display there is none: `xdg-open` would start a text browser."""
    if sys.platform == "darwin":
        return shutil.which("open", path=env.get("PATH"))
    has_display = env.get("DISPLAY") or env.get("WAYLAND_DISPLAY")
    return shutil.which("xdg-open", path=env.get("PATH")) if has_display else None


def launch(argv: list[str], env: Mapping[str, str], patience: float) -> int:
    """The opener's exit code. One that still runs after `patience` seconds has become the app, which gives 0."""
    env = {name: value for name, value in env.items() if name != "BROWSER" or not _is_text_browser(value)}
    nothing = subprocess.DEVNULL
    child = subprocess.Popen(
        argv, env=env, stdin=nothing, stdout=nothing, stderr=nothing, start_new_session=True
    )
    with suppress(subprocess.TimeoutExpired):
        return child.wait(patience)
    threading.Thread(target=child.wait, daemon=True).start()
    return 0


def _is_text_browser(command: str) -> bool:
    return any(name in command for name in ("lynx", "links", "w3m", "browsh", "www-browser"))
