"""Puts a folder's files back as a snapshot has them.

Nothing is overwritten or deleted unless the snapshot taken just before holds it, so that one is a
complete way back. What can't be held, such as an ignored file in the way, is left and named.
"""

import asyncio
import os
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass
from pathlib import PurePosixPath

from lookout.checkpoints.snapshots import Snapshots
from lookout.checkpoints.store import Notes
from lookout.system.errors import Refusal
from lookout.system.git import git, nul_list
from lookout.system.ids import new_id

_LINK, _EXECUTABLE = "120000", "100755"
Files = dict[str, tuple[str, str]]
"""Each path's git mode and object."""


@dataclass(frozen=True)
class Restoration:
    written: list[str]
    deleted: list[str]
    left: list[str]


async def restore(
    snapshots: Snapshots, target: str, only: Collection[str] | None, keep_undo: Callable[[str], None]
) -> Restoration:
    """`keep_undo` gets the snapshot of how things stand, before any file is touched."""
    async with snapshots.lock:
        wanted, notes = await _files_of(snapshots, target), await snapshots.store.notes_of(target)
        undo = await snapshots.take_locked(also=wanted)
        present, now = await _files_of(snapshots, undo), await snapshots.store.notes_of(undo)

        def chosen(path: str) -> bool:
            return only is None or any(path == each or path.startswith(f"{each}/") for each in only)

        write = [
            path
            for path, entry in wanted.items()
            if (present.get(path) != entry or _mode(notes, path, entry) != _mode(now, path, entry))
            and chosen(path)
        ]
        delete = [path for path in present.keys() - wanted.keys() - set(notes.left_out) if chosen(path)]
        await _check_whole(snapshots, [wanted[path][1] for path in write])
        keep_undo(undo)
        return await _Restore(snapshots, wanted, notes, present).run(write, delete)


@dataclass(frozen=True)
class _Restore:
    snapshots: Snapshots
    wanted: Files
    notes: Notes
    present: Files

    async def run(self, write: list[str], delete: list[str]) -> Restoration:
        """Ignore files go back first: a file that they hid from the checkpoint is not a new one."""
        rules = {path for path in (*write, *delete) if path.rpartition("/")[2] == ".gitignore"}
        written = await self._write([path for path in write if path in rules])
        if written and delete:
            listed = await self.snapshots.listed()
            delete = [path for path in delete if path in listed]
        await asyncio.to_thread(self._delete, delete)
        written += await self._write(sorted(set(write) - set(written)))
        return Restoration(sorted(written), sorted(delete), sorted(set(write) - set(written)))

    def _delete(self, paths: list[str]) -> None:
        folder = self.snapshots.folder
        for path in paths:
            (folder / path).unlink(missing_ok=True)
            with suppress(OSError):
                for parent in PurePosixPath(path).parents[:-1]:
                    (folder / parent).rmdir()

    async def _write(self, paths: list[str]) -> list[str]:
        folder, index = self.snapshots.folder, self.snapshots.state / new_id()
        if not (paths := await asyncio.to_thread(lambda: list(filter(self._is_clear, paths)))):
            return []
        env = self.snapshots.store.env_for(folder, index)
        entries = nul_list(f"{' '.join(self.wanted[path])}\t{path}" for path in paths)
        try:
            (await git(folder, "update-index", "-z", "--index-info", env=env, stdin=entries)).must("restore")
            ran = await git(folder, "checkout-index", "--force", "--all", env=env, timeout=600)
        finally:
            index.unlink(missing_ok=True)
        ran.must("write every file", "Put that right and restore again, or undo the restore.")
        await asyncio.to_thread(self._set_modes, paths)
        return paths

    def _set_modes(self, paths: list[str]) -> None:
        for path in paths:
            if self.wanted[path][0] != _LINK:
                (self.snapshots.folder / path).chmod(_mode(self.notes, path, self.wanted[path]))

    def _is_clear(self, path: str) -> bool:
        """git would delete whatever stands in the file's way."""
        folder = self.snapshots.folder
        for parent in (folder / each for each in PurePosixPath(path).parents[:-1]):
            if parent.is_symlink() or (parent.exists() and not parent.is_dir()):
                return False
        if (full := folder / path).is_dir() and not full.is_symlink():
            return all(each.is_dir() and not each.is_symlink() for each in full.rglob("*"))
        return path in self.present or not os.path.lexists(full)


def _mode(notes: Notes, path: str, entry: tuple[str, str]) -> int:
    return notes.modes.get(path, notes.usual(entry[0] == _EXECUTABLE))


async def _files_of(snapshots: Snapshots, snapshot: str) -> Files:
    files = {}
    for line in (await snapshots.store.run("ls-tree", "-r", "-z", f"{snapshot}:files")).names:
        mode, _, id, path = line.replace("\t", " ", 1).split(" ", 3)
        files[path] = (mode, id)
    return files


async def _check_whole(snapshots: Snapshots, objects: list[str]) -> None:
    asked = "".join(f"{id}\n" for id in objects).encode()
    if b"missing" in (await snapshots.store.run("cat-file", "--batch-check", stdin=asked)).out:
        raise Refusal(
            "damaged_checkpoint",
            "Part of that checkpoint is missing. No file was changed.",
            "Pick another turn.",
        )
