"""The rules for every project, as one item."""

import os
from pathlib import Path

from lookout.projects.rules import NAMES
from lookout.store.events import Events
from lookout.sync.kind import Kind
from lookout.system.errors import Refusal
from lookout.system.private import is_private
from lookout.system.text import decode, is_binary, write_atomically

LARGEST = 256 * 1024


class Rules(Kind):
    name = page = "rules"
    changes = ("rules",)

    def __init__(self, events: Events, home: Path) -> None:
        self._events = events
        self._home = home

    async def all(self) -> dict[str, str | None]:
        return {"all": self.get("all")}

    def get(self, name: str) -> str | None:
        if not os.path.lexists(path := self._path()):
            return None
        if not path.is_file() or is_private(self._home, path.resolve()):
            problem = "is not an ordinary file"
        elif path.stat().st_size > LARGEST:
            problem = f"is larger than {LARGEST >> 10} KB"
        elif is_binary(data := path.read_bytes()):
            problem = "is not text"
        else:
            return text if (text := decode(data)).strip() else None
        raise Refusal("not_synced", f"{path} {problem}.", "Mend it, or delete it.")

    def put(self, name: str, value: str | None) -> None:
        write_atomically(self._path(), (value or "").encode())
        self._events.changed("rules")

    def title(self, name: str) -> str:
        return "Your rules"

    def _path(self) -> Path:
        paths = [self._home / name for name in NAMES]
        return next(filter(os.path.lexists, paths), paths[0])
