"""Everywhere memory, a file at a time. Who saved a memory, and its labels, are in its file."""

import os
from pathlib import Path

from lookout.memory.note import parse
from lookout.memory.shelf import Shelf, is_memory
from lookout.store.events import Events
from lookout.sync.kind import Kind, Side
from lookout.system.errors import Refusal
from lookout.system.text import write_atomically


class Memories(Kind):
    name = page = "memory"
    changes = ("memory",)

    def __init__(self, events: Events, shelf: Shelf) -> None:
        self._events = events
        self._shelf = shelf

    async def all(self) -> dict[str, str]:
        await self._shelf.refresh()
        return {each.path.name: each.source for each in self._shelf.files.values()}

    def get(self, name: str) -> str | None:
        if name != _printable(name):
            raise Refusal("not_synced", "Its name is not valid text.", "Rename it.")
        # By the listing, since some disks find a file under a name in another case.
        if self.is_lost() or name not in os.listdir(self._shelf.folder):  # noqa: PTH208
            return None
        if (kept := self._shelf.read(name)).problem:
            raise Refusal("not_synced", kept.problem, "Mend it, or delete it.")
        return kept.source

    def put(self, name: str, value: str | None) -> None:
        path = self._shelf.folder / name
        if os.path.lexists(path) and self.get(name) is None:
            raise Refusal(
                "not_synced", "Another file has this name, but for its case.", "Rename one of them."
            )
        if value is None:
            path.unlink(missing_ok=True)
        else:
            path.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(path, value.encode())
        self._events.changed("memory")

    def title(self, name: str) -> str:
        return f"The memory {_printable(name)}"

    def show(self, value: str) -> str:
        note = parse(value)
        labels = f" Labels: {', '.join(sorted(note.labels))}." if note.labels else ""
        return f"{note.text}\n\nSaved by {note.by or 'hand'}.{labels}"

    def settle(self, name: str, agreed: str, mine: str | None, theirs: str | None) -> Side | None:
        if mine is None or theirs is None:
            return None
        here, there = parse(mine), parse(theirs)
        if (here.text, here.other) == (there.text, there.other):
            if here.labels <= there.labels:
                return "theirs"
            if here.labels > there.labels:
                return "mine"
        if agreed:
            return None
        # Two memories that only begin with the same words.
        self.put(f"{name[:-3][:48]}-{self.digest(mine)[:6]}.md", mine)
        return "theirs"

    def concerns(self, name: str) -> bool:
        return is_memory(name) and Path(name).name == name

    def is_lost(self) -> bool:
        return not self._shelf.folder.is_dir()


def _printable(name: str) -> str:
    return name.encode(errors="replace").decode()
