"""An agent's rows, found by the scopes that tables declare: out of one database, through a staging one, into
another. Values cross as they are stored, so no feature's records are parsed on the way."""

import re
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path

from pydantic_core import PydanticSerializationError

from lookout.agents.roster import Agent
from lookout.chats.records import Chat
from lookout.moves.sealing import damaged, too_new
from lookout.store.database import Database
from lookout.store.migrations import known_migrations, migrate
from lookout.store.scopes import declared_scopes
from lookout.system.shapes import Shape

ID = r"[0-9a-f]{20}"
ITS_CHATS = "(SELECT chat FROM chats WHERE agent = ?1)"


def owned(db: Database, *, local: bool) -> dict[str, str]:
    """Each table of an agent's own rows, with the condition that finds them given its id as `?1`."""
    conditions = {"agent": "agent = ?1", "chat": f"chat IN {ITS_CHATS}"}
    return {
        table: " OR ".join(conditions[owner] for owner in sorted(owners))
        for table, scopes in declared_scopes(db).items()
        if (owners := scopes & conditions.keys()) and ("local" in scopes) == local
    }


def travelling(db: Database) -> dict[str, str]:
    return owned(db, local=False)


def columns_of(connection: sqlite3.Connection, table: str) -> list[str]:
    """All but a row id, which means nothing in another database. The order of the rows is kept instead."""
    found = connection.execute("SELECT name, type, pk FROM pragma_table_info(?)", [table]).fetchall()
    one_key = sum(bool(key) for _, _, key in found) == 1
    return [name for name, type, key in found if not (one_key and key and type == "INTEGER")]


def select(
    connection: sqlite3.Connection, table: str, condition: str, agent: str
) -> tuple[list[str], sqlite3.Cursor]:
    columns = columns_of(connection, table)
    [(definition,)] = connection.execute("SELECT sql FROM sqlite_master WHERE name = ?", [table])
    if definition.upper().endswith("WITHOUT ROWID"):
        return columns, connection.execute(
            f"SELECT {', '.join(columns)} FROM {table} WHERE {condition}", [agent]
        )
    sql = f"SELECT {', '.join(columns)} FROM {table} WHERE rowid IN (SELECT rowid FROM {table} WHERE {condition})"
    return columns, connection.execute(f"{sql} ORDER BY rowid", [agent])


def reader(database: Path) -> "closing[sqlite3.Connection]":
    """A connection that sees one moment, whatever is written meanwhile, from any one thread at a time."""
    connection = sqlite3.connect(database, isolation_level=None, check_same_thread=False)
    connection.execute("BEGIN")
    return closing(connection)


def check_schema(migrations: Sequence[tuple[str, int]], machine: str = "this machine") -> None:
    if set(migrations) - known_migrations().keys():
        raise too_new(machine)


def check_shown(*records: Shape) -> None:
    """One that can't be written out, such as for a time past the year 9999, would fail every list that has it."""
    try:
        for each in records:
            each.model_dump_json()
    except PydanticSerializationError:
        raise damaged("it holds a time or a text that can't be shown") from None


class Staging:
    """A database with the schema that the rows were written in. Once they are all there it is migrated like
    any other, so an old file opens in a later Lookout. This blocks."""

    def __init__(self, path: Path, agent: str, migrations: Sequence[tuple[str, int]]) -> None:
        check_schema(migrations)
        self._path, self._agent = path, agent
        known = dict(sorted(known_migrations().items()))
        self._later = {key: file for key, file in known.items() if key not in migrations}
        with closing(Database(path)) as db:
            db.run("PRAGMA synchronous = OFF")
            migrate(db, {key: file for key, file in known.items() if key in migrations})
            self._tables = travelling(db)
        self._connection = sqlite3.connect(path, check_same_thread=False)
        self._insert = ""

    def table(self, table: str, columns: list[str]) -> None:
        if table not in self._tables or set(columns) - set(columns_of(self._connection, table)):
            raise damaged(f"it holds records that this Lookout doesn't keep for an agent ({table[:60]!r})")
        self._insert = f"INSERT INTO {table} ({', '.join(columns)}) VALUES ({', '.join('?' * len(columns))})"

    def row(self, values: Sequence[object]) -> None:
        if not self._insert:
            raise damaged("a record belongs to no table")
        self._connection.execute(self._insert, values)

    def finish(self) -> None:
        self._connection.commit()
        self.close()
        with closing(Database(self._path)) as db:
            migrate(db, self._later)
            for table, condition in travelling(db).items():
                if db.one(f"SELECT 1 FROM {table} WHERE ({condition}) IS NOT TRUE", self._agent):
                    raise damaged(f"it holds {table} that are not this agent's")
            self._check_chats(db)

    def close(self) -> None:
        self._connection.close()

    def _check_chats(self, db: Database) -> None:
        """Ids and folders become paths."""
        chats = {row["chat"]: Chat(**row) for row in db.all("SELECT * FROM chats")}
        agents = [Agent(**row) for row in db.all("SELECT * FROM agents")]
        if [agent.chat in chats for agent in agents] != [True]:
            raise damaged("it lacks the agent's profile or its chat")
        check_shown(*agents, *chats.values())
        seen: set[str | None] = {None}
        for chat in chats.values():  # A parent is made before its subagents.
            if not re.fullmatch(ID, chat.chat) or chat.parent not in seen:
                raise damaged(f"the chat {chat.chat[:60]!r} is not one that Lookout made")
            seen.add(chat.chat)
        db.run("UPDATE chats SET project = NULL, folder = ?", f"agents/{self._agent}/home")


def staged_values(staged: Path, sql: str) -> list[str]:
    with reader(staged) as connection:
        return [row[0] for row in connection.execute(sql)]


def copy_in(db: Database, staged: Path, agent: str, name_key: str) -> None:
    """In the caller's transaction. A row takes the place of what this machine had heard of the same agent or chat,
    and never of another's."""
    with reader(staged) as source:
        for table, condition in travelling(db).items():
            columns, rows = select(source, table, condition, agent)
            names, marks = ", ".join(columns), ", ".join("?" * len(columns))
            own_key = db.one(
                "SELECT 1 FROM pragma_table_info(?) WHERE pk AND name IN ('agent', 'chat')", table
            )
            verb = "REPLACE" if own_key else "INSERT OR IGNORE"
            for row in _with(columns, rows, name_key=name_key) if table == "agents" else rows:
                db.run(f"{verb} INTO {table} ({names}) VALUES ({marks})", *row)


def _with(columns: list[str], rows: sqlite3.Cursor, **changes: object) -> Iterator[list[object]]:
    for row in rows:
        yield [changes.get(column, value) for column, value in zip(columns, row, strict=True)]
