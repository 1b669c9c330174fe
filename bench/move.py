"""Moves, exports and imports an agent of 1 GB, and measures how much more memory each machine takes meanwhile."""

import hashlib
import os
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import psutil

import tests.support.host
from bench.report import Report, Table, duration
from lookout.system.plane_process import running_plane
from tests.moves.lived_in import move
from tests.support.machines import several_machines

SMALL_FILES = 5000


class Folders:
    """Stands in for pytest's maker of temporary folders."""

    def __init__(self, root: str) -> None:
        self._root = root

    def mktemp(self, name: str) -> Path:
        return Path(tempfile.mkdtemp(prefix=name, dir=self._root))


def fill(home: Path, megabytes: int) -> None:
    """Random bytes, which don't compress: one large file, and a tenth in small ones."""
    with (home / "large").open("wb") as file:
        for _ in range(megabytes - megabytes // 10):
            file.write(os.urandom(1 << 20))
    for number in range(SMALL_FILES):
        (folder := home / str(number % 50)).mkdir(exist_ok=True)
        (folder / str(number)).write_bytes(os.urandom((megabytes // 10 << 20) // SMALL_FILES))


def digest(home: Path) -> bytes:
    total = hashlib.sha256()
    for path in sorted(filter(Path.is_file, home.rglob("*"))):
        with path.open("rb") as file:
            total.update(hashlib.file_digest(file, "sha256").digest())
    return total.digest()


@contextmanager
def measured(what: str, pids: dict[str, int], rows: list[tuple[str, ...]]) -> Iterator[None]:
    processes = {name: psutil.Process(pid) for name, pid in pids.items()}
    before = {name: process.memory_info().rss for name, process in processes.items()}
    peaks, done, began = dict(before), threading.Event(), time.monotonic()

    def sample() -> None:
        while not done.wait(0.02):
            for name, process in processes.items():
                peaks[name] = max(peaks[name], process.memory_info().rss)

    threading.Thread(target=sample, daemon=True).start()
    yield
    done.set()
    extras = ", ".join(f"{name} {(peaks[name] - before[name]) / 2**20:.0f} MB" for name in pids)
    rows.append((what, duration(time.monotonic() - began), extras))


def run(megabytes: int = 1024) -> Report:
    rows: list[tuple[str, ...]] = []
    tests.support.host.PATIENCE = 1200
    with tempfile.TemporaryDirectory() as root, several_machines(Folders(root)) as machines:
        hub, source, target = machines.start("hub", "source", "target")
        agent, plane = source.call("create_agent", name="Heavy"), running_plane(hub.home)
        assert plane
        id = agent["agent"]
        fill(Path(agent["home"]), megabytes)
        expected = digest(Path(agent["home"]))
        with measured("Move", {"source": source.pid, "target": target.pid, "`nats-server`": plane.pid}, rows):
            move(source, id, target)
        assert digest(target.home / "agents" / id / "home") == expected
        with measured("Export", {"host": target.pid}, rows):
            file = target.call("export_agent", agent=id, path=root)["path"]
        target.call("delete_agent", agent=id)
        with measured("Import", {"host": hub.pid}, rows):
            hub.call("import_agent", path=file)
        assert digest(hub.home / "agents" / id / "home") == expected
    size = f"An agent of {megabytes:,} MB in {SMALL_FILES + 1:,} files"
    return Report(Table((size, "Time", "Extra memory at the peak"), rows))
