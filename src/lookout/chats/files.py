"""A chat's folder as people browse it: listings, file contents and names to mention.

Every function here blocks, so callers run them off the event loop.
"""

import base64
import heapq
import io
import os
import stat
import subprocess
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import BinaryIO, Literal

from pydantic import Field

from lookout.system.errors import Refusal
from lookout.system.shapes import Shape, Time
from lookout.system.text import decode, image_type, is_binary

MOST_ENTRIES = 2000
LARGEST_TEXT = 1 << 20
LARGEST_IMAGE = 5 * (1 << 20) * 3 // 4
"""Providers take 5 MB of base64."""
LONGEST_SIDE = 8000
MOST_NAMES = 100_000

Kind = Literal["file", "folder", "link-outside", "broken"]


class FileEntry(Shape):
    name: str
    path: str = Field(description="From the top of the folder.")
    kind: Kind = Field(description="`link-outside` links to a folder elsewhere; `broken` leads nowhere.")
    size: int | None = Field(None, description="In bytes, for a file.")
    modified: Time | None = None


class Listing(Shape):
    path: str
    entries: list[FileEntry]
    more: int = Field(0, description="How many entries were left out.")


class FileContent(Shape):
    path: str
    kind: Literal["text", "image", "binary"]
    size: int
    modified: Time
    text: str | None = None
    cut: bool = Field(False, description="Only the first megabyte is given.")
    media_type: str | None = None
    data: str | None = Field(None, description="An image, in base64.")


def list_folder(root: Path, path: str) -> Listing:
    root = root.resolve()
    folder = _inside(root, path)
    _refuse_link_outside(root, folder)
    if not folder.is_dir():
        if folder.exists():
            raise Refusal("not_a_folder", f"{path} is a file, not a folder.", "Open it as a file.")
        raise _missing(folder)
    with os.scandir(folder) as scan:
        names = sorted((not _is_folder(each), each.name.casefold(), each.name) for each in scan)
    return Listing(
        path=printable(str(folder.relative_to(root))),
        entries=[_entry(root, folder / name) for _, _, name in names[:MOST_ENTRIES]],
        more=max(len(names) - MOST_ENTRIES, 0),
    )


def read_file(root: Path, path: str) -> FileContent:
    root = root.resolve()
    target = _inside(root, path)
    _refuse_link_outside(root, target if target.is_dir() else target.parent)
    if not target.exists():
        raise _missing(target)
    with open_regular(target) as file:
        found = os.fstat(file.fileno())
        data = file.read(LARGEST_IMAGE + 1)
    name = printable(str(target.relative_to(root)))
    content = FileContent(path=name, kind="binary", size=found.st_size, modified=found.st_mtime)
    if media_type := image_type(data):
        content.media_type = media_type
        if len(data) <= LARGEST_IMAGE:
            content.kind, content.data = "image", base64.b64encode(data).decode()
    elif not is_binary(data):
        content.kind, content.text, content.cut = (
            "text",
            decode(data[:LARGEST_TEXT]),
            len(data) > LARGEST_TEXT,
        )
    return content


def find_files(root: Path, query: str, limit: int) -> list[str]:
    """The paths that hold the letters of `query` in order, best first."""
    wanted = "".join(query.casefold().split())
    names = _known_to_git(root) or islice(_walk(root), MOST_NAMES)
    ranked = [(rank, len(name), name) for name in names if (rank := _rank(name, wanted)) is not None]
    heapq.heapify(ranked)
    best = (heapq.heappop(ranked)[2] for _ in range(len(ranked)))
    return [printable(name) for name in islice((n for n in best if (root / n).is_file()), max(limit, 0))]


def check_image(data: bytes) -> str:
    """The media type of an image that providers take. One that they don't would fail every later request."""
    from PIL import Image

    if not (media_type := image_type(data)):
        raise Refusal(
            "bad_image", "This is not a PNG, JPEG, GIF or WebP image.", "Convert it to one of those."
        )
    if len(data) > LARGEST_IMAGE:
        raise Refusal("too_large", "The image is over 3.75 MB, the most that models take.", "Scale it down.")
    too_wide = Refusal(
        "too_large",
        f"The image is over {LONGEST_SIDE} pixels a side, the most that models take.",
        "Scale it down.",
    )
    try:
        with Image.open(io.BytesIO(data)) as image:
            if max(image.size) > LONGEST_SIDE:
                raise too_wide
            image.verify()
        with Image.open(io.BytesIO(data)) as image:
            image.draft(None, (1, 1))
            image.load()
    except Refusal:
        raise
    except Image.DecompressionBombError:
        raise too_wide from None
    except Exception:  # Decoders report damage with many kinds of error.
        raise Refusal(
            "bad_image", "The image is truncated or damaged.", "Save or download it again."
        ) from None
    return media_type


def open_regular(path: Path) -> BinaryIO:
    """Open a file to read. Anything else is refused unopened: a pipe would block, a device may never end."""
    refuse_special(path, path.stat().st_mode)
    return open(path, "rb", opener=lambda name, flags: os.open(name, flags | os.O_NONBLOCK))


def refuse_special(path: Path, mode: int) -> None:
    if not stat.S_ISREG(mode):
        kinds = {stat.S_IFDIR: "folder", stat.S_IFIFO: "named pipe", stat.S_IFSOCK: "socket"}
        kind = kinds.get(stat.S_IFMT(mode), "device")
        raise Refusal(
            "not_a_file", f"{printable(str(path))} is a {kind}, not a file.", "Name a regular file."
        )


def printable(name: str) -> str:
    """A file's name may hold bytes that are not UTF-8, which JSON can't carry."""
    return name.encode(errors="replace").decode()


def _inside(root: Path, path: str) -> Path:
    if "\0" in path:
        raise Refusal("bad_path", "A path can't hold a NUL character.", "Check the path.")
    target = Path(os.path.normpath(root / path))
    if not target.is_relative_to(root):
        raise Refusal("outside_folder", f"{path} is outside {root}.", "Give a path inside that folder.")
    return target


def _refuse_link_outside(root: Path, folder: Path) -> None:
    if not (real := Path(os.path.realpath(folder))).is_relative_to(root):
        raise Refusal(
            "link_outside",
            f"{folder.relative_to(root)} leads through a link to {real}, outside this folder.",
            "Add that folder as a project to browse it.",
        )


def _missing(path: Path) -> Refusal:
    cause = "is a link that leads nowhere" if path.is_symlink() else "does not exist"
    return Refusal("not_found", f"{path} {cause}.", "List its folder to see what is there.")


def _is_folder(entry: os.DirEntry[str]) -> bool:
    try:
        return entry.is_dir()
    except OSError:
        return False


def _entry(root: Path, path: Path) -> FileEntry:
    entry = FileEntry(name=printable(path.name), path=printable(str(path.relative_to(root))), kind="broken")
    try:
        found = path.stat()
    except OSError:
        return entry
    entry.modified = found.st_mtime
    if stat.S_ISDIR(found.st_mode):
        entry.kind = "folder" if path.resolve().is_relative_to(root) else "link-outside"
    else:
        entry.kind, entry.size = "file", found.st_size
    return entry


def _known_to_git(root: Path) -> set[str]:
    command = ["git", "-c", "core.fsmonitor=false", "ls-files", "-zco", "--exclude-standard"]
    env = {name: value for name, value in os.environ.items() if name in ("PATH", "HOME", "XDG_CONFIG_HOME")}
    env["GIT_ALLOW_PROTOCOL"] = "none"  # A partial clone would fetch, by whatever its settings name.
    try:
        listed = subprocess.run(
            command, cwd=root, env=env, stdin=subprocess.DEVNULL, capture_output=True, timeout=5, check=True
        )
    except (OSError, subprocess.SubprocessError):
        return set()
    return set(os.fsdecode(listed.stdout).split("\0", MOST_NAMES)[:-1])


def _walk(root: Path) -> Iterator[str]:
    for folder, folders, files in os.walk(root):
        folders[:] = [n for n in folders if n[0] != "." and n not in ("node_modules", "__pycache__")]
        prefix = "" if folder == str(root) else f"{Path(folder).relative_to(root)}/"
        yield from (prefix + name for name in files)


def _rank(path: str, wanted: str) -> int | None:
    path = path.casefold()
    if not _in_order(wanted, path):
        return None
    name = path.rpartition("/")[2]
    return [name.startswith(wanted), wanted in name, wanted in path, _in_order(wanted, name), True].index(
        True
    )


def _in_order(letters: str, text: str) -> bool:
    position = 0
    return all(position := text.find(letter, position) + 1 for letter in letters)
