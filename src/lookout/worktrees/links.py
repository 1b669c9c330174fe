"""The two links between a worktree and its repository, kept one worktree at a time.

`git worktree prune` and `repair` are never used: they would judge the user's other worktrees too.
"""

import asyncio
import os
import shutil
from contextlib import suppress
from pathlib import Path

from lookout.system.ids import new_id
from lookout.system.text import write_atomically


def admin_of(folder: Path) -> Path | None:
    """git's own folder for a worktree. None when `folder` is not a working checkout of that kind."""
    with suppress(OSError):
        named = os.fsdecode((folder / ".git").read_bytes()).removeprefix("gitdir: ").rstrip("\r\n")
        if (folder / named / "commondir").is_file():
            return (folder / named).resolve()
    return None


def registered_at(common: Path, folder: Path) -> list[Path]:
    """The admin folders that point at `folder`, whether or not it is there."""
    return [link.parent for link in common.glob("worktrees/*/gitdir") if points_at(link.parent) == folder]


def points_at(admin: Path) -> Path | None:
    with suppress(OSError):
        return Path(
            os.path.normpath(admin / os.fsdecode((admin / "gitdir").read_bytes()).rstrip("\n"))
        ).parent
    return None


def relink(folder: Path) -> None:
    """Tell the repository where a worktree is now, unless it is a copy of one that still stands."""
    if (
        (admin := admin_of(folder))
        and (was := points_at(admin)) != folder
        and not (was and admin_of(was) == admin)
    ):
        write_atomically(admin / "gitdir", bytes(folder / ".git") + b"\n")


def move(folder: Path, to: Path) -> None:
    """One rename, so the files are whole in one place or the other. After a crash, `relink` finishes it."""
    to.parent.mkdir(parents=True, exist_ok=True)
    folder.rename(to)
    relink(to)


def unregister(admin: Path) -> None:
    """Out of git's sight in one step, so that no other command meets it half deleted."""
    with suppress(FileNotFoundError):
        delete_tree(admin.rename(admin.parent.with_name(f"lookout-gone-{new_id()}")))


async def discard(folder: Path) -> None:
    """Delete a worktree's folder and its registration."""

    def run() -> None:
        relink(folder)
        if (admin := admin_of(folder)) and points_at(admin) == folder:
            unregister(admin)
        delete_tree(folder)

    await asyncio.to_thread(run)


def delete_tree(path: Path) -> None:
    """Links are never followed, and read-only folders, such as Go's module cache has, go too."""
    if path.is_symlink() or not path.is_dir():
        path.unlink(missing_ok=True)
        return
    shutil.rmtree(path, ignore_errors=True)
    if path.exists():
        path.chmod(0o700)
        for parent, folders, _ in os.walk(path):
            for folder in (Path(parent, name) for name in folders):
                if not folder.is_symlink():
                    folder.chmod(0o700)
        shutil.rmtree(path)
