"""Starting a host, and seeing one go."""

import json
import os
import signal
import sys
import time
from contextlib import suppress
from typing import NoReturn

from lookout.cli.client import Unreachable, call, comes_up, is_up
from lookout.system.errors import Refusal
from lookout.system.home import MARK, find_home

PATIENCE = 60
"""Seconds that a host may take to start or to stop."""


def in_chats_shell() -> bool:
    """Whether this command was started by a chat of this very host."""
    return os.environ.get(MARK, "").split(":", 2)[-1] == str(find_home())


def ends_with_host() -> bool:
    """Whether the running host is above this command, as in the window's terminal."""
    import psutil

    above = [str(each.pid) for each in psutil.Process().parents()]
    return is_up() and (find_home() / "host.lock").read_text().strip() in above


def ensure_host(name: str | None = None, *, detached: bool = False) -> bool:
    """Return once a host answers. True if this call started it: as the service if there is one, unless `detached`."""
    deadline = time.monotonic() + PATIENCE
    up = is_up()
    if not up and not detached and not in_chats_shell():
        from lookout.cli.service import registered

        if service := registered():
            service.start()
            if not comes_up(PATIENCE):
                raise Unreachable(
                    f"The {service.name} service didn't bring the host up.", "`lookout logs` says why."
                )
            return True
    while not up:
        try:
            _start_detached(name)
            return True
        except Refusal as refusal:
            if refusal.code != "already_running" or time.monotonic() > deadline:
                raise
        up = comes_up(2)  # The one that holds the lock may be on its way up, or on its way down.
    return False


def become_host(name: str | None) -> NoReturn:
    os.execve(sys.executable, daemon_command(name), _daemon_environment())


def daemon_command(name: str | None) -> list[str]:
    return [sys.executable, "-P", "-m", "lookout.daemon", *([f"--name={name}"] if name else [])]


def _daemon_environment() -> dict[str, str]:
    if in_chats_shell():
        raise Unreachable(
            "Lookout isn't running, and a chat's shell can't start it.", "Ask the user to run `lookout up`."
        )
    return {name: value for name, value in os.environ.items() if name != MARK} | {
        "LOOKOUT_HOME": str(find_home())
    }


def _start_detached(name: str | None) -> None:
    import select
    import subprocess

    environment = _daemon_environment()
    read, write = os.pipe()
    with os.fdopen(read) as pipe:
        with os.fdopen(write, "w"):
            subprocess.Popen(
                [*daemon_command(name), "--ready-fd", str(write)],
                env=environment,
                cwd="/",
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                pass_fds=[write],
                start_new_session=True,
            )
        if not select.select([pipe], [], [], PATIENCE)[0]:
            raise Unreachable(f"The host hasn't answered after {PATIENCE} seconds.", "See `lookout logs`.")
        line = pipe.readline()
    if not line:
        raise Unreachable("The host ended as it started.", "`lookout up --foreground` shows why.")
    if error := json.loads(line).get("error"):
        raise Refusal(**error)


def stop_host(wait: int) -> bool:
    """Stop the host, giving turns `wait` seconds to reach a safe point, and keep its service from bringing it
    back. False if none was running."""
    from lookout.cli.service import registered

    pid = None
    try:
        if is_up():
            pid = call("status")["pid"]
            call("shut_down", wait=wait)
    except Refusal as refusal:
        if refusal.code != "version_mismatch" or in_chats_shell():
            raise
        os.kill(pid := int((find_home() / "host.lock").read_text()), signal.SIGTERM)
    if not in_chats_shell() and (service := registered()):
        service.stop()
    if pid:
        wait_for_exit(pid)
    return pid is not None


def wait_for_exit(pid: int) -> None:
    import psutil

    deadline = time.monotonic() + PATIENCE
    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(pid)
        while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
            if time.monotonic() > deadline:
                raise Refusal(
                    "still_running",
                    f"The host is still stopping after {PATIENCE} seconds.",
                    f"`kill -9 {pid}` ends it; nothing is lost.",
                )
            time.sleep(0.02)
