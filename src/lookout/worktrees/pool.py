"""Removed worktrees' folders, waiting for a project's next chat.

A folder counts as a spare only while the database lists it. Anything else in a pool was on its way in or
out when a host stopped, holds nobody's work, and is deleted at the next start.
"""

import asyncio
import logging
import os
from collections.abc import AsyncIterator, Mapping
from contextlib import suppress
from pathlib import Path

import psutil

from lookout.operations.caller import Caller
from lookout.operations.checkup import Finding
from lookout.store.database import Database, Row
from lookout.store.timers import Timers
from lookout.system.clock import Clock
from lookout.system.errors import Refusal
from lookout.system.git import git
from lookout.system.tasks import Tasks
from lookout.worktrees.fresh import SEED, Fresh, switch
from lookout.worktrees.inspection import STRICT
from lookout.worktrees.links import admin_of, delete_tree, discard
from lookout.worktrees.repository import Repositories, Repository
from lookout.worktrees.scrubbing import readdress, scrub

logger = logging.getLogger(__name__)

POOL = ".pool"
USUAL_SIZE = 6
LONGEST_WAIT = 3 * 86400
_EXPIRY = "spare_worktree"
_NO_OWN_IGNORES = {"core.excludesFile": os.devnull}
_TOUCHED = ("logs/HEAD", "COMMIT_EDITMSG", "index.lock")


class Pool:
    def __init__(
        self,
        db: Database,
        clock: Clock,
        timers: Timers,
        tasks: Tasks,
        repositories: Repositories,
        environ: Mapping[str, str],
    ) -> None:
        self._db = db
        self._clock = clock
        self._timers = timers
        self._tasks = tasks
        self._repositories = repositories
        self._looked_at: set[str] = set()
        size = environ.get("LOOKOUT_WORKTREE_POOL", "").strip()
        self._misread_size = size if size and not size.isdecimal() else None
        self._size = int(size) if size.isdecimal() else USUAL_SIZE
        self._fresh = Fresh(seeds=environ.get("LOOKOUT_WORKTREE_SEED", "").strip() != "0")
        timers.on(_EXPIRY, lambda path: tasks.spawn(self._expire(path)))

    async def checkout(self, repository: Repository, commit: str, destination: Path) -> Path:
        """A detached checkout of `commit` under a passing name, ready to be moved to `destination`."""
        pool = destination.parent / POOL
        for spare in self.spares(pool)[::-1] if self._size else []:
            if folder := await self._claim(spare):
                try:
                    await switch(repository, folder, commit)
                    kept = await scrub(repository, folder)
                    await asyncio.to_thread(readdress, kept, spare["was"], destination)
                    return folder
                except (Refusal, OSError) as error:
                    logger.warning("The spare worktree %s could not be reused: %s", folder, error)
                    await discard(folder)
        return await self._fresh.checkout(repository, pool, commit)

    async def put(self, repository: Repository, folder: Path, was: str) -> None:
        """Keep a clean, detached folder that has been moved into the pool, or delete it."""
        admin = admin_of(folder)
        # Submodules link to their worktree by its path, and settings of its own would pass to the next chat.
        if not (self._size and admin) or any(
            (admin / name).exists() for name in ("modules", "info/sparse-checkout")
        ):
            await discard(folder)
            return
        try:
            await scrub(repository, folder)
            for name in ("logs", "ORIG_HEAD", "FETCH_HEAD", "COMMIT_EDITMSG"):
                delete_tree(admin / name)
            await self._reset_index(repository, folder)
        except (Refusal, OSError) as error:
            logger.warning("The folder of %s is not kept for reuse: %s", was, error)
            await discard(folder)
            return
        with self._db.transaction():
            row = {"path": str(folder), "root": str(repository.root), "was": was, "since": self._clock.now()}
            self._db.insert("spare_worktrees", row)
            self._timers.set(_EXPIRY, str(folder), self._clock.now() + LONGEST_WAIT)
        await self.trim(folder.parent, self._size)

    async def _reset_index(self, repository: Repository, folder: Path) -> None:
        """No file stays marked as unchanged, and times are brought up to date so that the next look is quick."""
        marks = await repository.git("ls-files", "-z", "-v", at=folder)
        if any(not entry.startswith("H") for entry in marks.must("read the index").names):
            raise Refusal("marked_files", "Its index tells git to pass over some files.", "")
        await repository.git("update-index", "-q", "--refresh", at=folder)

    def spares(self, pool: Path) -> list[Row]:
        """Oldest first."""
        rows = self._db.all("SELECT * FROM spare_worktrees ORDER BY since")
        return [row for row in rows if Path(row["path"]).parent == pool]

    async def trim(self, pool: Path, size: int) -> None:
        spares = self.spares(pool)
        for spare in spares[: max(len(spares) - size, 0)]:
            if folder := await self._claim(spare):
                await discard(folder)

    async def empty(self, pool: Path) -> None:
        await self.trim(pool, 0)
        await discard(pool / SEED)
        for folder in (pool, pool.parent):
            with suppress(OSError):
                folder.rmdir()

    def recover(self, worktrees: Path, spared: str) -> None:
        """`spared` starts the names of folders that are somebody else's to mend."""
        known = {row[0] for row in self._db.all("SELECT path FROM spare_worktrees")}
        for path in worktrees.glob(f"*/{POOL}/*"):
            if str(path) not in known and path.name != SEED and not path.name.startswith(spared):
                self._tasks.spawn(discard(path))
        for pool in worktrees.glob(f"*/{POOL}"):
            self._tasks.spawn(self.trim(pool, self._size))

    async def findings(self, caller: Caller) -> AsyncIterator[Finding]:
        name = "Worktree pool"
        if self._misread_size:
            message = (
                f"LOOKOUT_WORKTREE_POOL is {self._misread_size!r}, so the pool keeps {USUAL_SIZE} folders."
            )
            yield Finding(
                name=name, state="warning", message=message, next="Set it to a whole number, 0 or more."
            )
        overdue = self._clock.now() - LONGEST_WAIT - 60
        for (path,) in self._db.all("SELECT path FROM spare_worktrees WHERE since < ?", overdue):
            message = f"{path} is not deleted, since it has changes or a process is running in it."
            yield Finding(
                name=name, state="warning", message=message, next="Save what you need, and delete it."
            )

    async def _expire(self, path: str) -> None:
        if spare := self._db.one("SELECT * FROM spare_worktrees WHERE path = ?", path):
            self._timers.set(_EXPIRY, path, self._clock.now() + LONGEST_WAIT / 3)
            if folder := await self._claim(spare):
                await discard(folder)

    async def _claim(self, spare: Row) -> Path | None:
        """Take a spare off the list, unless somebody is at work in it, or has been."""
        folder = Path(spare["path"])
        if spare["path"] in self._looked_at:
            return None
        self._looked_at.add(spare["path"])
        try:
            in_use = await asyncio.to_thread(_in_use, folder)
            if in_use or (admin_of(folder) and await self._has_changes(spare)):
                return None
        finally:
            self._looked_at.discard(spare["path"])
        with self._db.transaction():
            self._timers.cancel(_EXPIRY, spare["path"])
            if not self._db.run("DELETE FROM spare_worktrees WHERE path = ?", spare["path"]).rowcount:
                return None
        if admin_of(folder):
            return folder
        await discard(folder)
        return None

    async def _has_changes(self, spare: Row) -> bool:
        """A commit made there counts too: its HEAD has no log until one is."""
        folder, env = (
            Path(spare["path"]),
            await self._repositories.at(spare["root"]).env(STRICT | _NO_OWN_IGNORES),
        )
        status = await git(
            folder, "status", "--porcelain", "--untracked-files=normal", "--ignore-submodules=none", env=env
        )
        admin = admin_of(folder)
        return (
            not (status.ok and admin) or bool(status.out) or any((admin / name).exists() for name in _TOUCHED)
        )


def _in_use(folder: Path) -> bool:
    for pid in psutil.pids():
        with suppress(psutil.Error, OSError):
            if f"{psutil.Process(pid).cwd()}/".startswith(f"{folder}/"):
                return True
    return False
