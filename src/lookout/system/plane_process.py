"""The `nats-server` that a state folder runs. It outlives a host that crashes, so it is found by a file."""

from contextlib import suppress
from pathlib import Path

import psutil

from lookout.system.lineage import end_all

_GRACE = 10.0


def plane_folder(home: Path) -> Path:
    return home / "plane"


def running_plane(home: Path) -> psutil.Process | None:
    folder = plane_folder(home)
    with suppress(OSError, ValueError, psutil.Error):
        process = psutil.Process(int((folder / "pid").read_text()))
        if str(folder / "nats.conf") in process.cmdline():
            return process
    return None


def end_plane(home: Path) -> bool:
    """False if none was running. Blocks."""
    if process := running_plane(home):
        end_all(lambda: {process}, _GRACE)
    return process is not None
