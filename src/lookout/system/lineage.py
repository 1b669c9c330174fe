"""Finding and ending processes by descent, and by the mark in their environment."""

import os
import signal
import time
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from typing import NamedTuple

import psutil

from lookout.system.home import MARK

GRACE = 1.5
"""Seconds between SIGTERM and SIGKILL: enough for git to drop its locks."""


class Mark(NamedTuple):
    command: str
    chat: str
    home: str


def mark_of(pid: int) -> Mark | None:
    try:
        fields = psutil.Process(pid).environ().get(MARK, "").split(":", 2)
    except (psutil.Error, OSError):
        return None
    return Mark(*fields) if len(fields) == 3 else None


def marked(chosen: Callable[[Mark], bool]) -> list[int]:
    return [pid for pid in psutil.pids() if (mark := mark_of(pid)) and chosen(mark)]


def in_groups(groups: Collection[int]) -> list[int]:
    """The processes of these process groups. A mark can be lost: a server that sets its title writes over it."""
    found = []
    for pid in psutil.pids() if groups else ():
        with suppress(OSError):
            if pid and os.getpgid(pid) in groups:
                found.append(pid)
    return found


def ancestors(pid: int) -> list[int]:
    """A process, then its parents. Empty if it is gone."""
    line: list[int] = []
    with suppress(psutil.Error, ValueError):
        while pid > 0 and pid not in line:
            parent = psutil.Process(pid).ppid()
            line.append(pid)
            pid = parent
    return line


def with_descendants(pids: Iterable[int]) -> set[psutil.Process]:
    """These processes and all below them, except this one and its parents."""
    found: set[psutil.Process] = set()
    for pid in pids:
        with suppress(psutil.Error):
            if (process := psutil.Process(pid)) not in found:
                found.update([process, *process.children(recursive=True)])
    spared = ancestors(os.getpid())
    return {process for process in found if process.pid not in spared}


def end_all(find: Callable[[], set[psutil.Process]], grace: float = GRACE) -> None:
    """Ask, wait, then kill; and look again, since a process may fork as it goes. Blocks."""
    left: set[psutil.Process] = set()
    for sign in (signal.SIGTERM, *[signal.SIGKILL] * 3):
        if not (left := _alive(left | find())):
            return
        for process in left:
            with suppress(psutil.Error):
                process.send_signal(sign)
        deadline = time.monotonic() + grace
        while (left := _alive(left)) and time.monotonic() < deadline:
            time.sleep(0.01)


def _alive(processes: set[psutil.Process]) -> set[psutil.Process]:
    alive = set()
    for process in processes:
        with suppress(psutil.Error):
            if process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                alive.add(process)
    return alive
