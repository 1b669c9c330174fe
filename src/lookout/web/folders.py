"""The folder picker's view of this machine."""

import asyncio
import os
from pathlib import Path

from pydantic import Field

from lookout.chats.files import MOST_ENTRIES, printable
from lookout.operations.caller import ONLY_YOU, Caller
from lookout.operations.definition import Input, operation
from lookout.projects.places import full_path
from lookout.system.errors import Refusal
from lookout.system.shapes import Shape


class BrowseFolders(Input):
    path: str | None = Field(None, max_length=4096, description="A full path. Your home folder by default.")
    hidden: bool = Field(False, description="Also the folders whose names start with a dot.")


class Folder(Shape):
    name: str
    path: str
    repository: bool = Field(description="It is the top of a git checkout.")


class FolderList(Folder):
    parent: str | None
    home: str = Field(description="Your home folder.")
    folders: list[Folder]
    more: int = Field(description="How many were left out.")


class PickerOperations:
    @operation(ONLY_YOU, reads=True)
    async def browse_folders(self, caller: Caller, given: BrowseFolders) -> FolderList:
        """The folders within a folder of this machine."""
        return await asyncio.to_thread(_browse, given.path or "~", given.hidden)


def _browse(named: str, hidden: bool) -> FolderList:
    path = full_path(named)
    try:
        with os.scandir(path) as scan:
            found = [each.name for each in scan if _is_there(Path(each.path), folder=True)]
    except OSError as error:
        raise Refusal(
            "missing_folder",
            f"{printable(str(path))} can't be listed: {error.strerror}.",
            "Pick another folder.",
        ) from None
    names = sorted((name for name in found if hidden or not name.startswith(".")), key=str.casefold)
    return FolderList(
        **dict(_folder(path)),
        parent=None if path == path.parent else printable(str(path.parent)),
        home=str(Path.home().resolve()),
        folders=[_folder(path / name) for name in names[:MOST_ENTRIES]],
        more=max(len(names) - MOST_ENTRIES, 0),
    )


def _folder(path: Path) -> Folder:
    return Folder(
        name=printable(path.name or "/"), path=printable(str(path)), repository=_is_there(path / ".git")
    )


def _is_there(path: Path, *, folder: bool = False) -> bool:
    try:
        return path.is_dir() if folder else path.exists()
    except OSError:
        return False
