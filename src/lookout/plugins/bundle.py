"""A plugin's folder, read whole before any of it is believed: what was checked is what gets written. It all blocks."""

import os
import shutil
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from lookout.chats.files import open_regular, printable
from lookout.plugins.manifest import MANIFEST, Manifest, read_manifest
from lookout.skills.front_matter import read_head
from lookout.skills.shelves import FILE, check_name, checked_text, real
from lookout.system.errors import Refusal

MOST_FILES = 200
LARGEST = 1024 * 1024
_MOST_FOLDERS = 1000
_LEFT_OUT = {".git", ".DS_Store", "__pycache__"}
_SLIM = "Take out what it doesn't need, such as node_modules or build output."


@dataclass(frozen=True)
class Bundle:
    manifest: Manifest
    files: dict[str, bytes]
    programs: set[str]

    def write(self, folder: Path) -> None:
        """Into a new folder, whole or not at all."""
        try:
            for name, data in self.files.items():
                path = folder / name
                path.parent.mkdir(parents=True, exist_ok=True)
                with path.open("xb") as file:
                    file.write(data)
                    file.flush()
                    os.fchmod(file.fileno(), 0o755 if name in self.programs else 0o644)
                    os.fsync(file.fileno())
        except OSError:
            shutil.rmtree(folder, ignore_errors=True)
            raise


def read_bundle(folder: Path) -> Bundle:
    _check_folder(folder)
    files, programs, room = {}, set(), LARGEST
    for name, path in _walk(folder):
        with open_regular(path) as file:
            files[name] = data = file.read(room + 1)
            if os.fstat(file.fileno()).st_mode & 0o100:
                programs.add(name)
        if (room := room - len(data)) < 0:
            raise Refusal("plugin_too_large", "The plugin has more than 1 MB, which is the limit.", _SLIM)
        if len(files) > MOST_FILES:
            raise Refusal(
                "plugin_too_large", f"The plugin has more than {MOST_FILES} files, which is the limit.", _SLIM
            )
    manifest = read_manifest(files.get)
    for skill in manifest.skills:
        _check_skill(skill, files.get(f"{skill}/{FILE}"))
    return Bundle(manifest, files, programs)


def _check_skill(path: str, data: bytes | None) -> None:
    if data is None:
        fix = f"Add it, or take it out of {MANIFEST}."
        raise Refusal("invalid_plugin", f"The plugin has no file {path[:200]}/{FILE}.", fix)
    try:
        check_name(path.rpartition("/")[2])
        read_head(checked_text(data))
    except Refusal as refusal:
        raise Refusal("invalid_plugin", f"{path}: {refusal.message}", refusal.next) from None


def _check_folder(folder: Path) -> None:
    if not folder.is_dir():
        cause = "is a file, not a folder" if folder.exists() else "doesn't exist"
        raise Refusal("missing_folder", f"{folder} {cause}.", f"Pick the folder that holds {MANIFEST}.")
    if os.path.lexists(folder / MANIFEST):
        return
    if (folder / ".claude-plugin").is_dir():
        raise Refusal(
            "invalid_plugin",
            f"{folder} is a plugin for Claude Code, whose format is another.",
            f"Add a {MANIFEST} at its top, or copy its skills into ~/.lookout/skills/.",
        )
    raise Refusal("invalid_plugin", f"{folder} has no {MANIFEST}.", "Pick the folder that holds it.")


def _walk(top: Path) -> Iterator[tuple[str, Path]]:
    """Each file's name and where it really is. A link within the folder becomes a copy."""
    waiting, folders = deque([("", top)]), 0
    while waiting:
        prefix, folder = waiting.popleft()
        for entry in folder.iterdir():
            if entry.name in _LEFT_OUT:
                continue
            name, path = prefix + entry.name, real(entry)
            if not path.is_relative_to(top):
                raise _bad_link(name, "that leaves the plugin's folder")
            if not os.path.exists(path):  # noqa: PTH110 (a loop of links raises nothing here)
                raise _bad_link(name, "to nothing")
            if not path.is_dir():
                yield name, path
            elif folder.is_relative_to(path):
                raise _bad_link(name, "to a folder that holds it")
            elif (folders := folders + 1) > _MOST_FOLDERS:
                raise Refusal(
                    "plugin_too_large", f"The plugin has more than {_MOST_FOLDERS:,} folders.", _SLIM
                )
            else:
                waiting.append((f"{name}/", path))


def _bad_link(name: str, what: str) -> Refusal:
    return Refusal(
        "invalid_plugin",
        f"{printable(name)} is a link {what}.",
        "Remove the link, or put a copy in its place.",
    )
