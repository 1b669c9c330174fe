"""The paths that a model names: where they lead, and which of them it may not touch."""

import difflib
import os
from contextlib import suppress
from itertools import islice
from pathlib import Path

from lookout.chats.files import printable
from lookout.chats.tool import Access
from lookout.system.errors import Refusal


def locate(folder: Path, path: str) -> Path:
    """Where a relative, absolute or `~` path really leads. It need not exist."""
    try:
        return Path(os.path.realpath(folder / os.path.expanduser(path)))  # noqa: PTH111 (`~x` may be a name)
    except ValueError:
        raise Refusal(
            "bad_path", f"{path!r} is not a valid path.", "Check it for stray characters."
        ) from None


def access_to(folder: Path, path: str, *, writes: bool) -> Access:
    try:
        return Access(writes, locate(folder, path))
    except Refusal:  # The call itself reports it.
        return Access(writes)


def label(folder: Path, path: Path) -> str:
    """A resolved path as the model would write it."""
    folder = Path(os.path.realpath(folder))
    return printable(str(path.relative_to(folder) if path.is_relative_to(folder) else path))


def missing(folder: Path, path: Path) -> Refusal:
    """Says that a path is not there, with the names nearest to its first missing part."""
    part = next(each for each in (path, *path.parents) if os.path.lexists(each.parent))
    names: dict[str, str] = {}
    with suppress(OSError), os.scandir(part.parent) as scan:
        names = {entry.name.casefold(): entry.name for entry in islice(scan, 5000)}
    near = [part.parent / names[name] for name in difflib.get_close_matches(part.name.casefold(), names)]
    guesses = ", ".join(label(folder, each) for each in near)
    return Refusal(
        "not_found",
        f"{printable(str(path))} does not exist.",
        f"Did you mean {guesses}?" if near else "Find it with Glob.",
    )
