"""Reading an agent's folder, and making it again somewhere else without ever leaving it. All of this blocks."""

import os
import shutil
import stat
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO

from lookout.chats.directory import is_throwaway
from lookout.moves.sealing import damaged

_MOST_HOPS = 40
_FEW = 100
"""Up to this many files are synced one by one. For more, one sync of everything is quicker."""


def walk(root: Path) -> Iterator[tuple[str, os.stat_result]]:
    """Each folder comes before what it holds. A link in `root` itself is followed: it stands for a part of the
    agent that the user keeps elsewhere. The agent may be at work, so things vanish."""
    folders = [""]
    while folders:
        folder = folders.pop()
        with suppress(FileNotFoundError):
            for name in sorted(each.name for each in (root / folder).iterdir()):
                path = f"{folder}/{name}" if folder else name
                if is_throwaway(path):
                    continue
                with suppress(FileNotFoundError):
                    found = (root / path).stat(follow_symlinks=not folder)
                    if stat.S_ISDIR(found.st_mode):
                        folders.append(path)
                    yield path, found


def stays_inside(link: str, links: Mapping[str, str]) -> bool:
    """Follows a link as the system would, through the other links of the same folder."""
    *at, name = link.split("/")
    ahead, hops = [name], 0
    while ahead and hops <= _MOST_HOPS:  # A loop leads nowhere.
        step = ahead.pop()
        if step == "..":
            if not at:
                return False
            at.pop()
        elif (target := links.get("/".join([*at, step]))) is not None:
            if target.startswith("/"):
                return False
            ahead += reversed(target.split("/"))
            hops += 1
        elif step not in ("", "."):
            at.append(step)
    return True


@dataclass
class Survey:
    sizes: dict[str, int] = field(default_factory=dict)
    """Bytes, by the name of each thing at the top of the folder."""
    files: int = 0
    links: dict[str, str] = field(default_factory=dict)
    """Those that stay inside, each with a relative target."""
    outward: dict[str, str] = field(default_factory=dict)


def survey(root: Path) -> Survey:
    found, links = Survey(), {}
    for path, about in walk(root):
        if stat.S_ISREG(about.st_mode):
            top = path.partition("/")[0]
            found.sizes[top] = found.sizes.get(top, 0) + about.st_size
            found.files += 1
        elif stat.S_ISLNK(about.st_mode):
            with suppress(FileNotFoundError):
                target = os.readlink(root / path)  # noqa: PTH115  # A Path would tidy its text.
                within = target.startswith(f"{root}/")
                links[path] = os.path.relpath(target, (root / path).parent) if within else target
    for path, target in links.items():
        (found.links if stays_inside(path, links) else found.outward)[path] = target
    return found


class Planting:
    """Writes only into folders that it made, and makes links last, so nothing is ever written through one."""

    def __init__(self, root: Path) -> None:
        root.mkdir()
        self._root = root
        self._folders: dict[str, int] = {}
        self._links: dict[str, str] = {}
        self._files: list[Path] = []

    def folder(self, path: str, mode: int) -> None:
        self._place(path).mkdir(0o700)
        self._folders[path] = mode & 0o777

    def file(self, path: str) -> BinaryIO:
        place = self._place(path)
        if len(self._files) <= _FEW:
            self._files.append(place)
        return place.open("xb")

    def close_file(self, file: BinaryIO, mode: int, modified: int) -> None:
        file.flush()
        os.fchmod(file.fileno(), mode & 0o777)
        os.utime(file.fileno(), ns=(modified, modified))
        if len(self._files) <= _FEW:
            os.fsync(file.fileno())

    def link(self, path: str, target: str) -> None:
        self._place(path)
        if not target:
            raise damaged(f"the link {path[:200]!r} leads nowhere")
        self._links[path] = target

    def finish(self) -> None:
        """Once this returns, the folder survives a power cut: the other copy is about to be deleted."""
        for path, target in self._links.items():
            if "/" not in path or not stays_inside(path, self._links):
                raise damaged(f"the link {path!r} leads out of the agent's folder")
            (self._root / path).symlink_to(target)
        root = os.path.realpath(self._root)
        for path in self._links:  # Some disks ignore case, and so follow links that the names don't show.
            if not Path(os.path.realpath(self._root / path)).is_relative_to(root):
                raise damaged(f"the link {path!r} leads out of the agent's folder")
        if len(self._files) + len(self._folders) > _FEW:
            os.sync()
        else:
            for path in ("..", ".", *self._folders):
                sync_folder(self._root / path)
        for path, mode in reversed(self._folders.items()):
            (self._root / path).chmod(mode)

    def _place(self, path: str) -> Path:
        parent, slash, name = path.rpartition("/")
        if name in ("", ".", "..") or (slash and parent not in self._folders):
            raise damaged(f"the path {path[:200]!r} leads out of the agent's folder")
        return self._root / path


def sync_folder(folder: Path) -> None:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def remove(root: Path) -> None:
    """Also what lies in folders that may not be written, such as Go's cache of modules."""
    shutil.rmtree(root, ignore_errors=True)
    if root.is_symlink() or not root.is_dir():
        root.unlink(missing_ok=True)
        return
    for parent, folders, _ in os.walk(root):
        for folder in (Path(parent, name) for name in folders):
            if not folder.is_symlink():
                with suppress(OSError):
                    folder.chmod(0o700)
    shutil.rmtree(root, ignore_errors=True)
