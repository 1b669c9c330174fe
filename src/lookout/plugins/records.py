"""The list of plugins, and what those that are on bring to every chat."""

from collections.abc import Callable, Iterator
from pathlib import Path

from pydantic import Field

from lookout.connectors.connector import Connector
from lookout.plugins.copies import Copies
from lookout.plugins.manifest import NAME, Manifest
from lookout.skills.shelves import Shelf
from lookout.store.database import Database
from lookout.store.events import Events
from lookout.system.shapes import Shape


class Record(Shape, frozen=True):
    name: str = Field(pattern=f"^{NAME.pattern}$")
    version: str
    display_name: str
    description: str
    enabled: bool


BROWSER = Record(
    name="browser",
    version="",
    display_name="Browser",
    description="The Browser tool, for all chats and their subagents.",
    enabled=True,
)


class Plugins:
    def __init__(self, db: Database, events: Events, copies: Copies) -> None:
        self._db = db
        self._events = events
        self._copies = copies
        self._all: dict[str, Record] | None = None
        self.on_files_changed: list[Callable[[str, set[str]], None]] = []
        """In the transaction of an install or an uninstall: the start of the plugin's connectors' keys, and
        the keys of those that it now has."""

    def all(self) -> dict[str, Record]:
        """As last committed. It is asked before every step."""
        if self._all is None:
            rows = self._db.all("SELECT * FROM plugins ORDER BY name")
            self._all = {BROWSER.name: BROWSER} | {row["name"]: Record(**row) for row in rows}
        return self._all

    def put(self, record: Record) -> None:
        self.all()
        self._db.insert("plugins", dict(record), replace=True)
        self._changed()

    def install(self, manifest: Manifest, draft: Path) -> Record:
        """An update keeps the switch."""
        name, before = manifest.name, self.all().get(manifest.name)
        self._db.after_commit(lambda: self._copies.put(name, draft))
        self._files_changed(name, [server.id for server in manifest.servers])
        record = Record(
            name=name,
            version=manifest.version,
            display_name=manifest.display_name,
            description=manifest.description,
            enabled=before.enabled if before else manifest.enabled_by_default,
        )
        self.put(record)
        return record

    def remove(self, name: str) -> None:
        """With this machine's copy."""
        if name in self.all():
            self._files_changed(name, [])
            self._db.run("DELETE FROM plugins WHERE name = ?", name)
            self._db.after_commit(lambda: self._copies.remove(name))
            self._changed()

    def browser_is_on(self) -> bool:
        return self.all()[BROWSER.name].enabled

    def shelves(self) -> Iterator[Shelf]:
        for record, manifest in self._here():
            if record.enabled:
                folder = self._copies.folder_of(record.name)
                yield Shelf(folder, "plugin", plugin=manifest.display_name, only=manifest.skills)

    def connectors(self) -> Iterator[Connector]:
        """A command runs in the plugin's folder, so it can name the plugin's own files."""
        for record, manifest in self._here():
            there = {"cwd": str(self._copies.folder_of(record.name))}
            for server in manifest.servers:
                yield Connector(
                    key=_key(record.name, server.id),
                    id=server.id,
                    name=server.name,
                    origin="plugin",
                    entry=server.entry.model_copy(update=there) if server.entry.command else server.entry,
                    source=manifest.display_name,
                    on=record.enabled,
                )

    def _here(self) -> Iterator[tuple[Record, Manifest]]:
        for name, record in self.all().items():
            if name != BROWSER.name and isinstance(manifest := self._copies.manifest(name), Manifest):
                yield record, manifest

    def _files_changed(self, name: str, ids: list[str]) -> None:
        for listener in self.on_files_changed:
            listener(_key(name, ""), {_key(name, id) for id in ids})

    def _changed(self) -> None:
        self._db.after_commit(lambda: setattr(self, "_all", None))
        for kind in ("plugins", "skills", "connectors"):
            self._events.changed(kind)


def _key(plugin: str, id: str) -> str:
    return f"plugin/{plugin}/{id}"
