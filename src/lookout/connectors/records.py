"""What the user has chosen about connectors. A `Record` is plain JSON, with one way in: `Records.put`."""

from pydantic import Field

from lookout.chats.records import Chat
from lookout.connectors.connector import ClientAuth, Entry, Identity
from lookout.store.database import Database
from lookout.store.events import Events
from lookout.system.shapes import Shape

CHANGED = "connectors"
"""The kind of change that is published for anything about a connector, with its key as the id."""


class Record(Shape, frozen=True):
    key: str
    name: str | None = None
    entry: Entry | None = None
    """Only yours have one. The others are declared elsewhere."""
    identity: Identity = "off"
    auth: ClientAuth | None = None
    """These two are for a plugin's, whose file can't ask to know who calls."""
    on: bool = True
    everywhere: bool = True
    agents: list[str] = Field(default_factory=list)
    """Where it runs when not everywhere, beside the projects chosen on each machine."""
    tools_off: list[str] = Field(default_factory=list)
    exceptions: dict[str, dict[str, bool]] = Field(default_factory=dict)
    """By tool, then by agent: on or off for that agent, whatever it is for the rest."""

    def tool_is_on(self, tool: str, agent: str | None) -> bool:
        return self.exceptions.get(tool, {}).get(agent or "", tool not in self.tools_off)

    def allows(self, tool: str, chat: Chat) -> bool:
        """A tool that is off for an agent is off in the chats that it starts."""
        return self.tool_is_on(tool, chat.agent) and self.exceptions.get(tool, {}).get(chat.payer or "", True)


class Records:
    def __init__(self, db: Database, events: Events) -> None:
        self._db = db
        self._events = events

    def get(self, key: str) -> Record:
        stored = self._db.value(f"SELECT record FROM {_table(key)} WHERE key = ?", key)
        return Record.model_validate_json(stored) if stored else Record(key=key)

    def of_account(self) -> list[Record]:
        """Those that mean the same on every machine."""
        rows = self._db.kept.all("SELECT record FROM connectors ORDER BY key")
        return [Record.model_validate_json(row[0]) for row in rows]

    def put(self, key: str, record: Record | None) -> None:
        if record is None:
            self._db.run(f"DELETE FROM {_table(key)} WHERE key = ?", key)
            self._db.run("DELETE FROM connector_projects WHERE key = ?", key)
            self._db.run("DELETE FROM connectors_off_in_chats WHERE key = ?", key)
        else:
            row = {"key": key, "record": record.model_dump_json(exclude_defaults=True)}
            agent = {"agent": key.split("/")[1]} if key.startswith("agent/") else {}
            self._db.insert(_table(key), row | agent, replace=True)
        self._events.changed(CHANGED, key)

    def change(self, key: str, **changes: object) -> None:
        self.put(key, self.get(key).model_copy(update=changes))

    def projects(self, key: str) -> list[str]:
        rows = self._db.all("SELECT project FROM connector_projects WHERE key = ? ORDER BY rowid", key)
        return [row[0] for row in rows]

    def choose_projects(self, key: str, projects: list[str]) -> None:
        self._db.run("DELETE FROM connector_projects WHERE key = ?", key)
        for project in projects:
            self._db.insert("connector_projects", {"key": key, "project": project}, replace=True)
        self._events.changed(CHANGED, key)

    def off_in(self, chat: str) -> set[str]:
        return {
            row[0] for row in self._db.all("SELECT key FROM connectors_off_in_chats WHERE chat = ?", chat)
        }

    def switch_in(self, chat: str, key: str, on: bool) -> None:
        if on:
            self._db.run("DELETE FROM connectors_off_in_chats WHERE chat = ? AND key = ?", chat, key)
        else:
            self._db.insert("connectors_off_in_chats", {"chat": chat, "key": key}, replace=True)
        self._events.changed(CHANGED, key)

    def keys_under(self, prefix: str) -> list[str]:
        """Of every connector that anything is kept for on this machine."""
        tables = ("declared_connectors", "connector_keys", "connector_listings")
        sql = " UNION ".join(f"SELECT key FROM {table} WHERE instr(key, ?1) = 1" for table in tables)
        return [row[0] for row in self._db.all(sql, prefix)]

    def forget_project(self, project: str) -> None:
        self._db.run("DELETE FROM connector_projects WHERE project = ?", project)


def _table(key: str) -> str:
    return "declared_connectors" if key.startswith(("project/", "agent/")) else "connectors"
