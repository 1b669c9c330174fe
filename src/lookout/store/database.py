"""One SQLite connection, used from the event loop alone.

A transaction never spans an `await`, so there is no locking to get wrong. Commits are fully synced, and
nobody is told of one before that.
"""

import asyncio
import logging
import os
import sqlite3
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from io import FileIO
from pathlib import Path
from typing import Any

from pydantic import BaseModel
from pydantic_core import from_json, to_json

from lookout.store.kept import Kept
from lookout.system.errors import disk_full

logger = logging.getLogger(__name__)
Row = sqlite3.Row
_sync_file = getattr(os, "fdatasync", os.fsync)
_AS_JSON = (BaseModel, list, dict, tuple)

# A column declared as `JSON TEXT` is read back parsed.
sqlite3.register_converter("JSON", from_json)


def _stored(value: object) -> object:
    return to_json(value).decode() if isinstance(value, _AS_JSON) else value


class Database:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.connection = sqlite3.connect(
            path, isolation_level=None, detect_types=sqlite3.PARSE_DECLTYPES, cached_statements=512
        )
        self.connection.row_factory = Row
        self.kept = Kept(self.all)
        self._depth = 0
        self._unsynced = False
        self._after: list[Callable[[], object]] = []

    def run(self, sql: str, *values: object) -> sqlite3.Cursor:
        """Run one statement. Records, lists and dicts among the values are stored as JSON."""
        if self._depth and not self.connection.in_transaction:
            # Someone caught the error that undid the transaction. What follows must not commit by itself.
            raise disk_full("a transaction was undone")
        self.kept.before(sql)
        try:
            return self.connection.execute(sql, tuple(map(_stored, values)))
        except sqlite3.OperationalError as error:
            self.kept.forget_all()  # It may have undone the transaction.
            if error.sqlite_errorcode & 0xFF in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR):
                raise disk_full(error) from error
            raise

    def all(self, sql: str, *values: object) -> list[Row]:
        return self.run(sql, *values).fetchall()

    def one(self, sql: str, *values: object) -> Row | None:
        rows = self.all(sql, *values)
        return rows[0] if rows else None

    def value(self, sql: str, *values: object) -> Any:
        row = self.one(sql, *values)
        return row[0] if row else None

    def insert(self, table: str, row: Mapping[str, object], *, replace: bool = False) -> None:
        verb, marks = "REPLACE" if replace else "INSERT", ", ".join("?" * len(row))
        self.run(f"{verb} INTO {table} ({', '.join(row)}) VALUES ({marks})", *row.values())

    def update(self, table: str, key: Mapping[str, object], changes: Mapping[str, object]) -> None:
        if changes:
            sets = ", ".join(f"{column} = ?" for column in changes)
            where = " AND ".join(f"{column} = ?" for column in key)
            self.run(f"UPDATE {table} SET {sets} WHERE {where}", *changes.values(), *key.values())

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All or nothing. Nests: an inner failure undoes the inner part only."""
        outermost, earlier = self._depth == 0, len(self._after)
        self.run("BEGIN IMMEDIATE" if outermost else "SAVEPOINT inner")
        self._depth += 1
        try:
            yield
            self.run("COMMIT" if outermost else "RELEASE inner")
        except BaseException:
            del self._after[earlier:]
            self.kept.forget_all()
            if self.connection.in_transaction:  # SQLite rolls back by itself on a full disk.
                for sql in ("ROLLBACK",) if outermost else ("ROLLBACK TO inner", "RELEASE inner"):
                    self.connection.execute(sql)
            raise
        finally:
            self._depth -= 1
        if outermost:
            self._run_after()

    @contextmanager
    def transaction_in_stride(self) -> Iterator[None]:
        """For what a turn notes down on its way: it is written now, and synced as soon as the turn next waits.

        So the disk works while a command or the model does. A power cut in between is like one that came just
        before: any other commit syncs this one too, and so does telling a caller or a watcher anything.
        """
        self.connection.execute("PRAGMA synchronous = NORMAL")
        self._unsynced = True
        asyncio.get_running_loop().call_soon(self.sync)
        try:
            with self.transaction():
                self.after_commit(self._sync_fully)  # What its effects write is synced as usual.
                yield
        except BaseException:
            self._sync_fully()
            raise

    def _sync_fully(self) -> None:
        self.connection.execute("PRAGMA synchronous = FULL")

    def sync(self) -> None:
        """Put on disk what was written in stride."""
        if self._unsynced:
            self._unsynced = False
            try:
                with FileIO(f"{self.path}-wal") as log:
                    _sync_file(log.fileno())
            except OSError as error:  # SQLite's own next sync fails too, and is refused in the open.
                logger.error("The database could not be synced: %s", error)

    def after_commit(self, effect: Callable[[], object]) -> None:
        """Run `effect` once the current transaction is committed, or never if it is undone."""
        self._after.append(effect)
        if not self._depth:
            self._run_after()

    def _run_after(self) -> None:
        effects, self._after = self._after, []
        for effect in effects:
            try:
                effect()
            except Exception:
                logger.exception("An effect of a commit failed")

    def close(self) -> None:
        self.sync()
        self.connection.close()
