"""Times a checkpoint against `git status`, and a worktree from the pool against `git worktree add`.

Each pair is timed in alternation, so that a busy machine slows both alike. Figures are medians.
"""

import asyncio
import os
import subprocess
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median

from bench.report import Report, Table, duration
from lookout.checkpoints.snapshots import Snapshots
from lookout.checkpoints.store import Store
from lookout.store.migrations import open_database
from lookout.store.timers import Timers
from lookout.system.clock import Clock
from lookout.system.environment import Environment
from lookout.system.tasks import Tasks
from lookout.worktrees import links
from lookout.worktrees.pool import POOL, Pool
from lookout.worktrees.repository import Repositories

STEPS = {
    "A checkpoint with nothing changed": "git status",
    "A checkpoint with one file changed": None,
    "A project's first checkpoint": None,
    "A worktree from the pool": "git worktree add",
    "A new worktree, with no seed": "git worktree add",
}
"""Each with what it is held against."""
SETTLE = 1.2
"""git reads a file again while it is as new as the index, to the second."""

times: dict[str, list[float]] = defaultdict(list)


@contextmanager
def timed(name: str) -> Iterator[None]:
    began = time.perf_counter()
    yield
    times[name].append(time.perf_counter() - began)


def git(folder: Path, *arguments: str | Path) -> str:
    identity = ("-c", "user.name=Bench", "-c", "user.email=bench@example.org", "-c", "gc.auto=0")
    command = ["git", "-C", folder, *identity, *arguments]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout.strip()


def make_repository(folder: Path, files: int) -> None:
    for number in range(files):
        path = folder / f"package{number // 1000}" / f"module{number // 20}" / f"file{number}.py"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("".join(f"value_{line} = {number * line}\n" for line in range(100)))
    time.sleep(SETTLE)
    git(folder, "init", "-q", "-b", "main")
    git(folder, "-c", "core.bigFileThreshold=1", "add", ".")
    git(folder, "commit", "-qm", "Start")


async def time_checkpoints(repo: Path, home: Path, rounds: int) -> None:
    snapshots = Snapshots(Store(home / "checkpoints"), repo, home)
    with timed("A project's first checkpoint"):
        await snapshots.take()
    for _ in range(rounds * 3):
        with timed("git status"):
            git(repo, "status")
        with timed("A checkpoint with nothing changed"):
            await snapshots.take()
    for number in range(rounds):
        (repo / "notes.txt").write_text(str(number))
        with timed("A checkpoint with one file changed"):
            await snapshots.take()


async def time_worktrees(repo: Path, home: Path, rounds: int) -> None:
    """Each round's branch is a commit ahead of the folder that it takes over."""
    db, clock = open_database(home / "lookout.db"), Clock()
    repositories = Repositories(Environment(os.environ, ()))
    pool = Pool(db, clock, Timers(db, clock), Tasks(), repositories, {"LOOKOUT_WORKTREE_SEED": "0"})
    repository, folder = repositories.at(repo), home / "worktrees" / "chat"
    for number in range(rounds + 1):
        (repo / "notes.txt").write_text(f"Round {number}")
        git(repo, "add", "notes.txt")
        git(repo, "commit", "-qm", "More")
        tip = git(repo, "rev-parse", "HEAD")
        with timed("git worktree add"):
            git(repo, "worktree", "add", "-q", "-b", f"plain-{number}", home / f"plain-{number}")
        with timed("A worktree from the pool" if number else "A new worktree, with no seed"):
            await repository.git("update-ref", ref := f"refs/heads/chat-{number}", tip)
            made = await pool.checkout(repository, tip, folder)
            await repository.git("symbolic-ref", "HEAD", ref, at=made)
            links.move(made, folder)
        await asyncio.sleep(SETTLE)
        git(folder, "update-ref", "--no-deref", "HEAD", tip)
        links.move(folder, spare := folder.parent / POOL / f"spare-{number}")
        await pool.put(repository, spare, str(folder))


def run(files: int = 20_000, rounds: int = 3) -> Report:
    os.environ |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    with tempfile.TemporaryDirectory() as scratch:
        repo, home = Path(scratch).resolve() / "project", Path(scratch).resolve() / "state"
        home.mkdir()
        make_repository(repo, files)
        asyncio.run(time_checkpoints(repo, home, rounds))
        asyncio.run(time_worktrees(repo, home, rounds))
    took = {name: median(taken) for name, taken in times.items()}
    rows = [
        (
            step,
            duration(took[step]),
            f"{took[step] / took[other]:.2f} × `{other}` ({duration(took[other])})" if other else "",
        )
        for step, other in STEPS.items()
    ]
    return Report(Table((f"{files:,} files, {git(Path(), 'version')}", "Time", "Against git"), rows))
