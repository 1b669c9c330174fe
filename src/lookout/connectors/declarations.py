"""The `.lookout/mcp.json` of a project or of an agent's home. It is read before every step, so reading is cached."""

import stat
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Literal

from lookout.connectors.connector import Connector, Entry
from lookout.connectors.entries import URL_KEYS, checked_id, read_entry, written
from lookout.connectors.lifting import lift
from lookout.projects import jsonc
from lookout.projects.files import LARGEST
from lookout.projects.splicing import with_member
from lookout.system.errors import Refusal, explain
from lookout.system.paths import inside
from lookout.system.shapes import Json
from lookout.system.text import write_atomically
from lookout.tools.text_file import TextFile, with_newlines

_KEY_IN_FILE = "The file seems to hold a key. Put ${secret:NAME} in its place, so that it isn't shared."


@dataclass(frozen=True)
class Declarations:
    origin: Literal["project", "agent"]
    owner: str
    folder: Path

    @property
    def path(self) -> Path:
        return inside(self.folder, ".lookout", "mcp.json")

    def key(self, id: str) -> str:
        return f"{self.origin}/{self.owner}/{id}"

    def read(self) -> tuple[tuple[Connector, ...], Refusal | None]:
        """Its connectors, or what is wrong with the file as a whole."""
        try:
            return _declared(self, data) if (data := self._data()) else ((), None)
        except (Refusal, OSError) as error:
            return (), explain(error)

    def write(self, entries: Mapping[str, Entry | None]) -> None:
        """Add, change or, for None, remove entries. Every other byte stays."""
        name = str(self.path)
        if not self.path.resolve().is_relative_to(self.folder.resolve()):
            raise jsonc.invalid(name, None, "it links to outside its folder", "Edit it by hand.")
        file = TextFile.of(name, self._data())
        root, before = _servers(file, name)
        text = with_newlines(file.raw) if file.newline == "\r" else file.raw
        for id, entry in entries.items():
            for path, value in _edits(before.get(id), entry):
                text = with_member(text, (root, id, *path), value)
        data = file.encode(text.replace("\n", "\r") if file.newline == "\r" else text)
        if len(data) > LARGEST:
            raise self._too_large()
        self.path.parent.mkdir(exist_ok=True)
        write_atomically(self.path, data)

    def _data(self) -> bytes:
        try:
            found = self.path.stat()
        except (FileNotFoundError, NotADirectoryError):
            return b""
        if not stat.S_ISREG(found.st_mode):
            raise jsonc.invalid(str(self.path), None, "it is not a file", "Remove it.")
        if found.st_size > LARGEST:
            raise self._too_large()
        return self.path.read_bytes()

    def _too_large(self) -> Refusal:
        return jsonc.invalid(str(self.path), None, f"it is over {LARGEST >> 10} KB", "Shorten it.")


@lru_cache(maxsize=128)
def _declared(file: Declarations, data: bytes) -> tuple[tuple[Connector, ...], Refusal | None]:
    try:
        _, servers = _servers(TextFile.of(str(file.path), data), str(file.path))
    except Refusal as refusal:
        return (), refusal
    return tuple(_connector(file, id, settings) for id, settings in servers.items()), None


def _servers(file: TextFile, name: str) -> tuple[str, Json]:
    parsed = jsonc.parse(file.text, name)
    root = "servers" if "servers" in parsed and "mcpServers" not in parsed else "mcpServers"
    if not isinstance(servers := parsed.get(root) or {}, dict):
        fix = 'Write it as { "mcpServers": { "docs": { "url": "…" } } }.'
        raise jsonc.invalid(name, jsonc.line_of(file.text, [root]), f"{root} must be an object", fix)
    return root, servers


def _connector(file: Declarations, id: str, settings: Json) -> Connector:
    connector = Connector(file.key(id), id, id[:80], file.origin, owner=file.owner)
    try:
        checked_id(id)
        entry, flags = read_entry(settings)
    except Refusal as refusal:
        return replace(connector, error=f"{refusal.message} {refusal.next}")
    flags += (_KEY_IN_FILE,) if lift(id, entry).values else ()
    on = settings.get("disabled") is not True and settings.get("enabled") is not False
    return replace(connector, entry=entry, flags=flags, on=on)


def _edits(before: object, entry: Entry | None) -> list[tuple[tuple[str, ...], object]]:
    """The least that turns one entry into another, so that other clients' keys in it stay."""
    try:
        old = read_entry(before)[0]
    except Refusal:
        old = None
    if not (entry and old and isinstance(before, dict)) or bool(entry.url) != bool(old.url):
        return [((), entry and written(entry))]
    was, now = written(old), written(entry)
    changed = {key for key in was | now if was.get(key) != now.get(key)}
    if changed & {"command", "args"}:  # The file may have both in one line.
        changed |= {"command", "args"}
    spelled = {"url": next((key for key in URL_KEYS if before.get(key)), "url")}
    return [((spelled.get(key, key),), now.get(key)) for key in was | now if key in changed]
