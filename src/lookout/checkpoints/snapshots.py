"""Snapshots of one folder.

The folder has an index of its own in the store, and beside it a record of the last snapshot. With nothing
changed, a snapshot is two reading commands side by side. The record is removed before the index changes
and written back last, so a snapshot that fails half-way leaves nothing that could pass for a whole one.
"""

import asyncio
import hashlib
import json
import os
import shutil
import stat
import time
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path

from lookout.checkpoints.listing import MOST_FILES, TooLarge, list_files, paths_in
from lookout.checkpoints.store import Notes, Store
from lookout.system.errors import Refusal
from lookout.system.git import Ran, git, nul_list
from lookout.system.ids import new_id

LARGEST_FILE = 50 << 20
MOST_BYTES = 2 << 30
_MANY = 200
_TRIES = 3


@dataclass
class _Last:
    index: str
    snapshot: str = ""
    listing: str = ""
    """A digest of the listing."""
    nested: list[str] = field(default_factory=list)
    fresh: list[str] = field(default_factory=list)
    """Changed within the second before: git's times are too coarse to show a second change."""
    notes: Notes = field(default_factory=Notes)
    notes_id: str = ""


@dataclass
class _Sorted:
    files: list[str] = field(default_factory=list)
    gone: list[str] = field(default_factory=list)
    nested: list[str] = field(default_factory=list)


class Snapshots:
    def __init__(self, store: Store, folder: Path, home: Path) -> None:
        self.store = store
        self.folder = folder
        self.lock = asyncio.Lock()
        """Held while a snapshot is taken, and while files are restored."""
        self.state = state_of(store, folder, home)
        # A chat in the user's home folder must not copy Lookout's keys and checkpoints into a checkpoint.
        self._own = f"{home.relative_to(folder)}/" if home.is_relative_to(folder) else None
        self._latest = (0.0, "")

    async def take(self) -> str:
        """Callers that wait together share one snapshot, begun after each of them asked."""
        asked = time.monotonic()
        async with self.lock:
            if self._latest[0] <= asked:
                self._latest = (time.monotonic(), await self.take_locked())
            return self._latest[1]

    async def take_locked(self, also: Collection[str] = ()) -> str:
        """`also` names files to hold even if they are ignored."""
        if not self.folder.is_dir():
            raise Refusal("missing_folder", f"The folder {self.folder} is gone.", "Put the folder back.")
        self.store.ensure()
        for _ in range(_TRIES - 1):
            try:
                return await self._attempt(also)
            except TooLarge:
                raise
            except Refusal:  # Most often a file that went away as it was read.
                continue
        return await self._attempt(also)

    async def listed(self) -> set[str]:
        last = await asyncio.to_thread(self._load)
        return self._paths(await self._listings(last.nested))

    async def _attempt(self, also: Collection[str]) -> str:
        last, began = await asyncio.to_thread(self._load), time.time()
        listings, differing = await asyncio.gather(
            self._listings(last.nested), self._of_index(last, "diff-files", "--name-only")
        )
        if _digest(listings) == last.listing and not (differing or last.fresh or also or last.notes.left_out):
            return last.snapshot
        indexed = set(await self._of_index(last, "ls-files"))
        suspects, last.fresh = {*differing, *last.fresh}, []
        last.notes.left_out = []
        found, wanted = _Sorted(), await asyncio.to_thread(self._paths, listings) | set(also)
        unseen = (wanted - indexed) | (wanted & suspects)
        while unseen:
            await asyncio.to_thread(self._sort, unseen, found, last, began)
            more = await self._listings(
                [path for path in found.nested if f"{path}/" not in listings], top=False
            )
            listings |= more
            unseen = self._paths(more) - wanted
            wanted |= unseen
            if len(wanted) > MOST_FILES:
                raise TooLarge(f"it has more than {MOST_FILES:,} files")
        last.nested, last.listing = sorted(found.nested), "" if also else _digest(listings)
        return await self._record(last, found.files, (indexed - wanted) | (indexed & set(found.gone)))

    async def _record(self, last: _Last, files: list[str], gone: set[str]) -> str:
        (self.state / "last").unlink(missing_ok=True)
        if gone:
            await self._git(last, "update-index", "--force-remove", "-z", "--stdin", stdin=nul_list(gone))
        # Many new files go straight into one pack, which is several times quicker than a file each.
        bulk = ("-c", "core.bigFileThreshold=1") if len(files) > _MANY else ()
        add = ("update-index", "--add", "--remove", "--replace", "--force-write-index", "-z", "--stdin")
        await self._git(last, *bulk, *add, stdin=nul_list(sorted(files)))
        last.notes.modes = {path: mode for path, mode in last.notes.modes.items() if path not in gone}
        last.notes.left_out.sort()
        notes = json.dumps(vars(last.notes), sort_keys=True).encode()
        if (notes_id := hashlib.sha1(b"blob %d\0%s" % (len(notes), notes)).hexdigest()) != last.notes_id:
            last.notes_id = notes_id
            await self.store.run("hash-object", "-w", "--stdin", stdin=notes)
        last.snapshot = await self.store.wrap((await self._git(last, "write-tree")).text, notes_id)
        await asyncio.to_thread((self.state / "last").write_text, json.dumps(last, default=vars))
        return last.snapshot

    def _sort(self, paths: set[str], found: _Sorted, last: _Last, began: float) -> None:
        notes, size, real = last.notes, 0, {"": True}
        for path in paths:
            notes.modes.pop(path, None)
            full = f"{self.folder}/{path}"
            try:
                seen = os.lstat(full) if self._is_real(path.rpartition("/")[0], real) else None
            except OSError:
                seen = None
            if seen is None or stat.S_IFMT(seen.st_mode) not in (stat.S_IFREG, stat.S_IFLNK):
                found.gone.append(path)
                found.nested += [path] if seen and os.path.lexists(f"{full}/.git") else []
            elif stat.S_ISREG(seen.st_mode) and (seen.st_size > LARGEST_FILE or not os.access(full, os.R_OK)):
                found.gone.append(path)
                notes.left_out.append(path)
            else:
                found.files.append(path)
                size += seen.st_size
                if seen.st_ctime > began - 1.1:
                    last.fresh.append(path)
                mode = stat.S_IMODE(seen.st_mode)
                if stat.S_ISREG(seen.st_mode) and mode != notes.usual(bool(mode & 0o100)):
                    notes.modes[path] = mode
        if size > MOST_BYTES:
            raise TooLarge(f"it has more than {MOST_BYTES >> 30} GB of new files")

    def _is_real(self, folder: str, known: dict[str, bool]) -> bool:
        """A tracked path may now lie beyond a link, which leads out of what is ours to record."""
        if folder not in known:
            known[folder] = (
                self._is_real(folder.rpartition("/")[0], known) and not (self.folder / folder).is_symlink()
            )
        return known[folder]

    async def _listings(self, nested: list[str], *, top: bool = True) -> dict[str, bytes]:
        prefixes = [""] * top + [f"{path}/" for path in nested if (self.folder / path / ".git").exists()]
        return dict(zip(prefixes, await asyncio.gather(*map(self._listing, prefixes)), strict=True))

    async def _listing(self, prefix: str) -> bytes:
        """A folder that git has nothing to say about, or wholly ignores, is read as a plain one."""
        folder = self.folder / prefix
        in_git = any((each / ".git").exists() for each in (folder, *folder.parents))
        listing = await list_files(folder, None) if in_git else b""
        return listing or await list_files(folder, self.store.env_for(folder, self.state / "none"))

    def _paths(self, listings: dict[str, bytes]) -> set[str]:
        paths = {path for prefix, listing in listings.items() for path in paths_in(listing, prefix)}
        return {path for path in paths if not path.startswith(self._own)} if self._own else paths

    async def _of_index(self, last: _Last, *arguments: str) -> list[str]:
        """Before the first snapshot there is no index to ask about."""
        return (await self._git(last, *arguments, "-z")).names if last.snapshot else []

    async def _git(self, last: _Last, *arguments: str, stdin: bytes = b"") -> Ran:
        env = self.store.env_for(self.folder, self.state / last.index)
        return (await git(self.folder, *arguments, env=env, stdin=stdin, timeout=600)).must(
            "record the files"
        )

    def _load(self) -> _Last:
        try:
            stored = json.loads((self.state / "last").read_bytes())
            last = _Last(**stored | {"notes": Notes(**stored["notes"])})
            if (self.state / last.index).exists():
                return last
        except (OSError, ValueError):
            pass
        # A new name for the index, since a git that was cut off may still be writing the old one.
        shutil.rmtree(self.state, ignore_errors=True)
        self.state.mkdir(parents=True, exist_ok=True)
        (probe := self.state / "umask").mkdir(exist_ok=True)
        return _Last(new_id(), notes=Notes(umask=~probe.stat().st_mode & 0o777))


def state_of(store: Store, folder: Path, home: Path) -> Path:
    """Named by the path within the state folder, where it lies in it, so that an agent can move."""
    name = folder.relative_to(home) if folder.is_relative_to(home) else folder
    return store.path / "folders" / hashlib.sha256(bytes(name)).hexdigest()[:20]


def last_snapshot(state: Path) -> str | None:
    try:
        return str(json.loads((state / "last").read_bytes())["snapshot"])
    except (OSError, ValueError):
        return None


def _digest(listings: dict[str, bytes]) -> str:
    digest = hashlib.sha1()
    for prefix, listing in sorted(listings.items()):
        digest.update(os.fsencode(prefix) + b"\0\0" + listing)
    return digest.hexdigest()
