"""A brand new checkout: a copy-on-write clone of the seed where the disk can do that, else written by git."""

import asyncio
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from weakref import WeakValueDictionary

from lookout.system.errors import Refusal
from lookout.system.ids import new_id
from lookout.worktrees.links import admin_of, discard, move
from lookout.worktrees.repository import Repository

SEED = ".seed"
LONGEST_CHECKOUT = 1800
_CLONE = ["cp", "-c", "-R", "-p"] if sys.platform == "darwin" else ["cp", "-a", "--reflink=always"]


async def switch(repository: Repository, folder: Path, commit: str) -> None:
    """Writes only the files that differ. For a folder that no chat has."""
    ran = await repository.git(
        "checkout", "--quiet", "--force", "--detach", commit, at=folder, timeout=LONGEST_CHECKOUT
    )
    ran.must("check out the worktree")


class Fresh:
    def __init__(self, *, seeds: bool) -> None:
        self._clones: bool | None = None if seeds else False
        self._seeding: WeakValueDictionary[Path, asyncio.Lock] = WeakValueDictionary()

    async def checkout(self, repository: Repository, pool: Path, commit: str) -> Path:
        """A detached checkout of `commit`, under a passing name in the pool's folder."""
        if self._clones is None:
            self._clones = await asyncio.to_thread(_can_clone, pool)
        if self._clones:
            async with self._seeding.setdefault(pool, asyncio.Lock()):
                with suppress(Refusal, OSError):
                    return await self._add(
                        repository, pool, commit, await self._seed(repository, pool, commit)
                    )
                await discard(pool / SEED)
        return await self._add(repository, pool, commit, None)

    async def _seed(self, repository: Repository, pool: Path, commit: str) -> Path:
        if admin_of(seed := pool / SEED):
            await switch(repository, seed, commit)
            (await repository.git("clean", "-ffdxq", at=seed)).must("clean the seed")
        else:
            await discard(seed)
            move(await self._add(repository, pool, commit, None), seed)
        return seed

    async def _add(self, repository: Repository, pool: Path, commit: str, seed: Path | None) -> Path:
        folder = pool / f"lookout-{new_id()[:10]}"
        try:
            async with repository.registry:
                added = await repository.git(
                    "worktree", "add", "--no-checkout", "--detach", str(folder), commit
                )
            added.must("add a worktree")
            if seed:
                await asyncio.to_thread(_clone_files, seed, folder)
                # Or git would take the clones for changed files, and write each out again.
                await repository.git("update-index", "-q", "--refresh", at=folder, timeout=LONGEST_CHECKOUT)
            await switch(repository, folder, commit)
        except BaseException:
            await asyncio.shield(discard(folder))
            raise
        return folder


def _clone_files(seed: Path, folder: Path) -> None:
    files = [path for path in seed.iterdir() if path.name != ".git"]
    theirs, ours = admin_of(seed), admin_of(folder)
    if not (theirs and ours and _clone(*files, folder)):
        raise OSError("The seed could not be cloned")
    shutil.copy2(theirs / "index", ours / "index")


def _can_clone(pool: Path) -> bool:
    pool.mkdir(parents=True, exist_ok=True)
    original, clone = pool / new_id(), pool / new_id()
    try:
        original.write_text("Can this disk clone a file?")
        return _clone(original, clone)
    finally:
        original.unlink(missing_ok=True)
        clone.unlink(missing_ok=True)


def _clone(*paths: Path) -> bool:
    with suppress(OSError):
        return (
            subprocess.run([*_CLONE, *paths], stdin=subprocess.DEVNULL, capture_output=True).returncode == 0
        )
    return False
