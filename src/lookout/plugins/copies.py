"""This machine's copies of plugins, each in `plugins/<name>`."""

import shutil
from pathlib import Path

from lookout.chats.files import open_regular
from lookout.plugins.bundle import LARGEST, Bundle
from lookout.plugins.manifest import MANIFEST, Manifest, read_manifest
from lookout.system.errors import Refusal, explain
from lookout.system.ids import new_id

_DRAFT, _OLD = ".draft-", ".old-"


class Copies:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._read: dict[str, Manifest | Refusal | None] = {}

    def folder_of(self, name: str) -> Path:
        return self._folder / name

    def manifest(self, name: str, *, afresh: bool = False) -> Manifest | Refusal | None:
        """None when there is no copy here; why, when it can't be read."""
        if afresh or name not in self._read:
            self._read[name] = _manifest_in(self.folder_of(name))
        return self._read[name]

    def draft(self, bundle: Bundle) -> Path:
        """Blocks."""
        bundle.write(draft := self._folder / f"{_DRAFT}{new_id()}")
        return draft

    def put(self, name: str, draft: Path) -> None:
        """The old copy steps aside until the new one is in, so that `recover` can bring it back."""
        folder, old = self.folder_of(name), self._folder / f"{_OLD}{name}"
        try:
            if folder.exists():
                folder.rename(old)
            draft.rename(folder)
        finally:
            self._settle(old)
            self._read.pop(name, None)

    def remove(self, name: str) -> None:
        _remove(self.folder_of(name))
        self._read.pop(name, None)

    def recover(self) -> None:
        for draft in self._folder.glob(f"{_DRAFT}*"):
            _remove(draft)
        for old in self._folder.glob(f"{_OLD}*"):
            self._settle(old)

    def _settle(self, old: Path) -> None:
        folder = self.folder_of(old.name.removeprefix(_OLD))
        if old.exists() and not folder.exists():
            old.rename(folder)
        _remove(old)


def _remove(folder: Path) -> None:
    if folder.is_symlink():
        folder.unlink()
    else:
        shutil.rmtree(folder, ignore_errors=True)


def _manifest_in(folder: Path) -> Manifest | Refusal | None:
    def read(name: str) -> bytes | None:
        if not (folder / name).is_file():
            return None
        with open_regular(folder / name) as file:
            return file.read(LARGEST)

    try:
        return read_manifest(read) if (folder / MANIFEST).exists() else None
    except (Refusal, OSError) as error:
        return explain(error)
