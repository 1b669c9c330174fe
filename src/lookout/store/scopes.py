"""Who owns each table's rows.

A table declares it in its own SQL: `CREATE TABLE entries ( -- scope: chat`. Rows scoped to a chat or
an agent name their owner in a column called `chat` or `agent`, so deleting or exporting an owner
finds every feature's rows without knowing the features. Rows that are true on this machine only add
`local`, as in `-- scope: chat, local`: they are deleted with their owner, and never travel with it.
"""

import re
from collections.abc import Iterator
from typing import Literal

from lookout.store.database import Database, Row

Owner = Literal["chat", "agent"]
SCOPES = {"machine", "account", "agent", "chat", "local"}


def declared_scopes(db: Database) -> dict[str, set[str]]:
    tables = db.all("SELECT name, sql FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite_%'")
    indexes = tuple(name for name, sql in tables if sql.startswith("CREATE VIRTUAL"))
    scopes = {}
    for name, sql in tables:
        if name in indexes or name.rpartition("_")[0] in indexes:
            continue  # A search index follows its table, by triggers.
        declared = re.search(r"-- scope: ([a-z, ]+)", sql)
        scopes[name] = set(declared[1].replace(",", " ").split()) if declared else set()
        if not scopes[name] or scopes[name] - SCOPES:
            raise ValueError(f"Table {name} must declare `-- scope:` as one or more of {sorted(SCOPES)}")
    return scopes


def rows_of(db: Database, owner: Owner, id: str) -> Iterator[tuple[str, Row]]:
    for table in _tables(db, owner):
        for row in db.all(f"SELECT * FROM {table} WHERE {owner} = ?", id):
            yield table, row


def delete_rows(db: Database, owner: Owner, id: str) -> None:
    with db.transaction():
        for table in _tables(db, owner):
            db.run(f"DELETE FROM {table} WHERE {owner} = ?", id)


def _tables(db: Database, owner: Owner) -> list[str]:
    return [table for table, scopes in declared_scopes(db).items() if owner in scopes]
