"""One folder of memories. The files are the truth; a shelf keeps what it last read of them."""

import asyncio
import hashlib
import os
import re
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Literal

from lookout.memory.note import Note, parse, render
from lookout.system.errors import Refusal
from lookout.system.private import is_private
from lookout.system.text import decode, is_binary, write_atomically

Applies = Literal["agent", "project", "everywhere"]
MOST = 2000
LARGEST_FILE = 64 * 1024
Stamp = tuple[int, int, int, int]


@dataclass(frozen=True)
class Kept:
    id: str
    path: Path
    stamp: Stamp
    source: str
    note: Note
    problem: str | None = None
    """Why the file is no memory."""

    @property
    def at(self) -> float:
        return self.note.saved or self.stamp[0] / 1e9


class Shelf:
    def __init__(self, applies: Applies, owner: str, folder: Path, home: Path) -> None:
        self.applies = applies
        self.owner = owner
        """The id of its agent or project."""
        self.folder = folder
        self.files: dict[str, Kept] = {}
        """By id. Replaced whole at each change, and never changed in place."""
        self._home = home

    @property
    def memories(self) -> list[Kept]:
        """Newest first."""
        sound = (each for each in self.files.values() if not each.problem)
        return sorted(sound, key=lambda each: (-each.at, each.path.name))

    async def refresh(self) -> None:
        """Pick up what was done by hand. Only files that changed are read."""
        while True:
            before = self.files
            found = await asyncio.to_thread(self._scan, before)
            if self.files is before:  # Otherwise a write of ours overtook the scan.
                if found != before:
                    self.files = found
                return

    def read(self, name: str) -> Kept:
        """One file, as it is now."""
        return self._read(name, None)

    def saying(self, text: str) -> Kept | None:
        gist = _gist(text)
        return next((each for each in self.memories if _gist(each.note.text) == gist), None)

    def add(self, note: Note) -> Kept:
        if len(self.files) >= MOST:
            raise Refusal(
                "memory_full",
                f"This memory holds {MOST:,} entries, which is the limit.",
                "Forget some first.",
            )
        self.folder.mkdir(parents=True, exist_ok=True)
        stem = "-".join(re.findall(r"[^\W_]+", note.text[:200].casefold())[:6])[:48].strip("-") or "memory"
        paths = (self.folder / (f"{stem}.md" if n == 1 else f"{stem}-{n}.md") for n in count(1))
        return self.write(next(path for path in paths if not os.path.lexists(path)), note)

    def write(self, path: Path, note: Note) -> Kept:
        write_atomically(path, (source := render(note)).encode())
        kept = Kept(self._id(path.name), path, _stamp(path.stat()), source, parse(source))
        self.files = self.files | {kept.id: kept}
        return kept

    def remove(self, kept: Kept) -> None:
        kept.path.unlink(missing_ok=True)
        self.files = {id: each for id, each in self.files.items() if id != kept.id}

    def _id(self, name: str) -> str:
        return hashlib.blake2b(os.fsencode(f"{self.owner}/{name}"), digest_size=5).hexdigest()

    def _scan(self, before: dict[str, Kept]) -> dict[str, Kept]:
        try:
            names = os.listdir(self.folder)  # noqa: PTH208  (a Path for each file costs more than its stat)
        except OSError:
            return {}
        wanted = sorted(filter(is_memory, names))
        found = (self._read(name, before.get(self._id(name))) for name in wanted[: 2 * MOST])
        return {each.id: each for each in found}

    def _read(self, name: str, before: Kept | None) -> Kept:
        path, stamp, source = before.path if before else self.folder / name, (0, 0, 0, 0), ""
        try:
            stamp = _stamp(path.stat())
            if before and before.stamp == stamp:
                return before
            if not path.is_file() or is_private(self._home, path.resolve()):
                problem = "It is not an ordinary file."
            elif stamp[2] > LARGEST_FILE:
                problem = f"It is larger than {LARGEST_FILE >> 10} KB. Split it into smaller files."
            elif is_binary(data := path.read_bytes()):
                problem = "It is not text."
            elif (note := parse(source := decode(data))).text:
                return Kept(self._id(name), path, stamp, source, note)
            else:
                problem = "It has no words in it."
        except OSError as error:
            problem = f"It can't be read: {error.strerror}."
        return Kept(self._id(name), path, stamp, source, Note(""), problem)


def is_memory(name: str) -> bool:
    return name.lower().endswith(".md") and not name.startswith((".", "~$"))


def _stamp(status: os.stat_result) -> Stamp:
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino


def _gist(text: str) -> str:
    return " ".join(text.casefold().split()).rstrip(".")
