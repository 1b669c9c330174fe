"""Folders of skills, and reading them. Everything here blocks; a file that hasn't changed is not read again."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Literal

from lookout.chats.files import open_regular, printable
from lookout.skills.front_matter import Head, read_head
from lookout.system.errors import Refusal
from lookout.system.text import decode, is_binary

FILE = "SKILL.md"
LARGEST = 256 * 1024
Source = Literal["project", "agent", "everywhere", "plugin", "built_in"]
_NAME = re.compile(r"\w[\w.-]{0,63}")
_SPELLINGS = (FILE, "skill.md", "Skill.md", "SKILL.MD")


@dataclass(frozen=True)
class Shelf:
    folder: Path
    source: Source
    harness: str | None = None
    plugin: str | None = None
    """The plugin's name as it is shown."""
    only: tuple[str, ...] | None = None
    """Its skills' folders, where they are not all those in `folder`."""
    within: Path | None = None
    """For a folder that others write: what a link may not lead out of."""


@dataclass(frozen=True)
class Found:
    name: str
    file: Path
    shelf: Shelf
    head: Head | None
    error: str | None = None

    @property
    def editable(self) -> bool:
        return not self.shelf.harness and self.shelf.source not in ("plugin", "built_in")

    def text(self) -> str:
        _check_links(self.file, self.shelf)
        return text_of(self.file)


def real(path: Path) -> Path:
    return Path(os.path.realpath(path))


def skills_on(shelf: Shelf) -> Iterator[Found]:
    for folder in _folders(shelf):
        file = next(filter(os.path.lexists, (folder / each for each in _SPELLINGS)), None)
        if file is None and os.path.islink(folder) and not os.path.exists(folder):  # noqa: PTH110, PTH114
            yield _broken(folder / FILE, shelf, "It is a link to a folder that is gone. Remove the link.")
        elif file:
            yield _read(file, shelf)


def text_of(file: Path) -> str:
    with open_regular(file) as opened:
        return checked_text(opened.read(LARGEST + 1))


def checked_text(data: bytes) -> str:
    if len(data) > LARGEST:
        raise Refusal(
            "invalid_skill",
            f"Its {FILE} is over {LARGEST >> 10} KB.",
            "Move the long parts to files beside it, and point at them.",
        )
    if is_binary(data):
        raise Refusal("invalid_skill", f"Its {FILE} is not text.", "Save it as UTF-8.")
    return decode(data)


def check_name(name: str) -> None:
    if not _NAME.fullmatch(name):
        raise Refusal(
            "invalid_skill",
            "Its folder's name can't be a skill's.",
            "Rename it: up to 64 letters, digits, - and _.",
        )


def _folders(shelf: Shelf) -> list[Path]:
    if shelf.only is not None:
        return [shelf.folder / each for each in shelf.only]
    try:
        return sorted(each for each in shelf.folder.iterdir() if not each.name.startswith("."))
    except OSError:
        return []


def _read(file: Path, shelf: Shelf) -> Found:
    try:
        check_name(file.parent.name)
        _check_links(file, shelf)
        found = file.stat()
        return Found(file.parent.name, file, shelf, _head(file, found.st_ctime_ns, found.st_size))
    except Refusal as refusal:
        return _broken(file, shelf, f"{refusal.message} {refusal.next}")
    except OSError as error:
        return _broken(file, shelf, f"Its {FILE} can't be read: {error.strerror}.")


def _broken(file: Path, shelf: Shelf, error: str) -> Found:
    return Found(printable(file.parent.name), file, shelf, None, error)


def _check_links(file: Path, shelf: Shelf) -> None:
    """The host reads it into a prompt, so a repository or a sandboxed command must not aim it at a key."""
    if shelf.within and not real(file).is_relative_to(shelf.within):
        raise Refusal(
            "invalid_skill", f"It is a link that leaves {shelf.within}.", "Put a copy in the link's place."
        )
    if file.is_symlink() and real(file).suffix.lower() != ".md":
        raise Refusal(
            "invalid_skill", f"Its {FILE} is a link to a file that is not Markdown.", "Link to a .md file."
        )


@lru_cache(maxsize=4096)
def _head(file: Path, _changed: int, _size: int) -> Head:
    return read_head(text_of(file))
