"""What a host's processes cost."""

import time
from contextlib import suppress

import psutil

from tests.support.host import Host


def processes_of(host: Host) -> list[int]:
    """The host and its reaper; none while it starts."""
    with suppress(OSError, ValueError, psutil.Error):
        process = psutil.Process(int((host.home / "host.lock").read_text()))
        return [process.pid, process.ppid()]
    return []


def megabytes(pids: list[int]) -> float:
    """Proportional set size, so that shared pages count once. Linux only."""
    total = 0
    for pid in pids:
        with suppress(psutil.Error):
            total += psutil.Process(pid).memory_full_info().pss
    return total / 2**20


def processor_seconds(pids: list[int]) -> float:
    return sum(sum(psutil.Process(pid).cpu_times()[:2]) for pid in pids)


def at_rest(host: Host) -> None:
    """Wait until it does nothing. One that has just started is still loading its providers."""
    before = None
    while before != (before := processor_seconds(processes_of(host))):
        time.sleep(1)
