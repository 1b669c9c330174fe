"""The inside of an agent's archive: its manifest, its rows, then its folder, as one run of records.

A record is the length of its head, the head in JSON, and as many bytes as the head says. Nothing larger than
one row is ever held in memory. All of this blocks.
"""

import errno
import json
import os
import shutil
import sqlite3
import stat
from collections.abc import Callable, Generator, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from pydantic import Field

from lookout.moves import rows
from lookout.moves.folders import Planting, walk
from lookout.moves.sealing import FRAME, Opener, damaged
from lookout.system.errors import Refusal
from lookout.system.shapes import Shape, Time

MANIFEST, ROWS, FOLDER = "manifest.json", "rows.db", "folder"
"""What an unpacked archive consists of."""
_LARGEST_ROW = 256 << 20
_SPARE_ROOM = 50 << 20

Reading = Generator[None, bytes, None]


class LeftProject(Shape):
    project: str
    name: str


class Manifest(Shape):
    agent: str = Field(pattern=f"^{rows.ID}$")
    name: str
    machine: str
    home: str
    made: Time
    version: str
    migrations: list[tuple[str, int]]
    generation: int = Field(ge=0, lt=2**53)
    size: int
    section: str | None
    projects: list[LeftProject]
    secrets: dict[str, str]
    """The names of what the account keeps for it, by slot. Never their values."""
    outward_links: dict[str, str]
    commands: list[str]
    """Those that were running in the background."""


def record(*head: object) -> bytes:
    text = json.dumps(head, separators=(",", ":")).encode()
    return len(text).to_bytes(4) + text


def pack(
    manifest: Manifest, database: Path, tables: Mapping[str, str], root: Path, links: Mapping[str, str]
) -> Generator[bytes, None, None]:
    yield record("manifest", manifest.model_dump(mode="json"))
    with rows.reader(database) as connection:
        for table, condition in tables.items():
            columns, found = rows.select(connection, table, condition, manifest.agent)
            yield record("table", table, columns)
            for row in found:
                yield record("row", [[len(each)] if isinstance(each, bytes) else each for each in row])
                yield from (each for each in row if isinstance(each, bytes))
    for path, about in walk(root):
        if stat.S_ISDIR(about.st_mode):
            yield record("folder", path, stat.S_IMODE(about.st_mode))
        elif stat.S_ISREG(about.st_mode):
            yield from _file(root, path)
        elif path in links:
            yield record("link", path, links[path])
    yield record("end")


def _file(root: Path, path: str) -> Iterator[bytes]:
    """In pieces that end with an empty one, so a file that grows or shrinks as it is read is still whole."""
    with suppress(FileNotFoundError), (root / path).open("rb") as file:
        about = os.fstat(file.fileno())
        yield record("file", path, stat.S_IMODE(about.st_mode), about.st_mtime_ns)
        left = about.st_size
        while piece := file.read(min(left, FRAME)):
            left -= len(piece)
            yield len(piece).to_bytes(4) + piece
        yield bytes(4)


def check_room(folder: Path, size: int, machine: str) -> None:
    if (free := shutil.disk_usage(folder).free) < size + _SPARE_ROOM:
        raise Refusal(
            "disk_full",
            f"{machine} has {free >> 20:,} MB free, and the agent needs {(size + _SPARE_ROOM) >> 20:,} MB.",
            "Free some space there, then try again.",
        )


def manifest_in(stage: Path) -> Manifest:
    return Manifest.model_validate(json.loads((stage / MANIFEST).read_text()))


class Unpacking:
    """Unpacks into `stage`, which the caller removes if this refuses."""

    def __init__(self, stage: Path, key_for: Callable[[str], bytes]) -> None:
        stage.mkdir(parents=True)
        self._stage = stage
        self._opener = Opener(key_for)
        self._planting = Planting(stage / FOLDER)
        self._staging: rows.Staging | None = None
        self._held = bytearray()
        self._ended = False
        self._reading = self._read()
        next(self._reading)

    def feed(self, piece: bytes) -> None:
        with _understood():
            for plain in self._opener.feed(piece):
                self._reading.send(plain)

    def finish(self) -> Manifest:
        with _understood():
            self._opener.finish()
            if not (self._ended and self._staging):
                raise damaged("it is cut short")
            self._staging.finish()
            self._planting.finish()
            return manifest_in(self._stage)

    def close(self) -> None:
        self._reading.close()
        if self._staging:
            self._staging.close()

    def _read(self) -> Reading:
        staging = self._staging = self._begin((yield from self._head()))
        while (head := (yield from self._head())) != ["end"]:
            match head:
                case ["table", str(table), list(columns)]:
                    staging.table(table, columns)
                case ["row", list(values)]:
                    for index, value in enumerate(values):
                        if isinstance(value, list):
                            values[index] = yield from self._take(value[0])
                    staging.row(values)
                case ["folder", str(path), int(mode)]:
                    self._planting.folder(path, mode)
                case ["file", str(path), int(mode), int(modified)]:
                    yield from self._file(path, mode, modified)
                case ["link", str(path), str(target)]:
                    self._planting.link(path, target)
                case _:
                    raise damaged("it holds something that is not part of an agent")
        self._ended = True
        yield from self._take(1)
        raise damaged("it goes on past its end")

    def _begin(self, head: Any) -> rows.Staging:
        kind, fields = head
        rows.check_schema([(package, number) for package, number in fields["migrations"]])
        manifest = Manifest.model_validate(fields if kind == "manifest" else None)
        rows.check_shown(manifest)
        check_room(self._stage, manifest.size, "This machine")
        with (self._stage / MANIFEST).open("w") as file:
            json.dump(fields, file)
            file.flush()
            os.fsync(file.fileno())
        return rows.Staging(self._stage / ROWS, manifest.agent, manifest.migrations)

    def _file(self, path: str, mode: int, modified: int) -> Reading:
        with self._planting.file(path) as file:
            while size := int.from_bytes((yield from self._take(4))):
                file.write((yield from self._take(size)))
            self._planting.close_file(file, mode, modified)

    def _head(self) -> Generator[None, bytes, Any]:
        size = int.from_bytes((yield from self._take(4)))
        return json.loads((yield from self._take(size)))

    def _take(self, size: int) -> Generator[None, bytes, bytes]:
        if not 0 <= size <= _LARGEST_ROW:
            raise damaged("a part of it is larger than the format allows")
        while len(self._held) < size:
            self._held += yield
        taken = bytes(memoryview(self._held)[:size])
        del self._held[:size]
        return taken


@contextmanager
def _understood() -> Iterator[None]:
    try:
        yield
    except FileExistsError as error:
        name = Path(error.filename2 or error.filename).name
        raise damaged(
            f"it holds {name!r} twice, or under two names that this disk can't tell apart"
        ) from None
    except OSError as error:
        if error.errno not in (errno.ENAMETOOLONG, errno.EILSEQ):
            raise
        raise damaged("it holds a name that this disk can't take") from None
    except (ValueError, TypeError, LookupError, OverflowError, RecursionError, sqlite3.Error) as error:
        if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_FULL:
            raise Refusal("disk_full", "This machine's disk is full.", "Free some space.") from None
        raise damaged(f"its records can't be read ({type(error).__name__})") from None
