"""Each package keeps its own numbered migrations, as `sql/001_name.sql` and onward."""

import sqlite3
import time
from collections.abc import Iterator
from pathlib import Path

import lookout
from lookout.store.database import Database
from lookout.store.scopes import declared_scopes
from lookout.system.errors import Refusal

SOURCE = Path(lookout.__file__).parent
BACKUPS_KEPT = 3


def known_migrations(source: Path = SOURCE) -> dict[tuple[str, int], Path]:
    return {
        (file.parents[1].name, int(file.name.partition("_")[0])): file
        for file in source.glob("*/sql/[0-9]*.sql")
    }


def open_database(path: Path, source: Path = SOURCE) -> Database:
    """Open the store and bring it up to date, in one transaction."""
    known = known_migrations(source)
    db = Database(path)
    try:
        applied = _applied(db)
        if applied - known.keys():
            raise Refusal(
                "newer_database",
                f"{path} was written by a newer Lookout than {lookout.__version__}.",
                "Upgrade Lookout. The database has not been touched.",
            )
        db.run("PRAGMA journal_mode = WAL")
        db.run("PRAGMA synchronous = FULL")
        db.run("PRAGMA journal_size_limit = 16777216")
        if pending := sorted(known.keys() - applied):
            if applied:
                _back_up(db)
            migrate(db, {key: known[key] for key in pending})
    except BaseException:
        db.close()
        raise
    return db


def _applied(db: Database) -> set[tuple[str, int]]:
    try:
        if not db.one("SELECT 1 FROM sqlite_master WHERE name = 'migrations'"):
            return set()
    except sqlite3.DatabaseError as error:
        raise Refusal(
            "damaged_database",
            f"{db.path} can't be read: {error}.",
            "Put back a copy of it, or move it aside to start afresh.",
        ) from error
    return {(row[0], row[1]) for row in db.all("SELECT package, number FROM migrations")}


def _back_up(db: Database) -> None:
    """Before a migration, so that the older version can be gone back to."""
    folder = db.path.parent / "backups"
    folder.mkdir(exist_ok=True)
    db.run("VACUUM INTO ?", str(folder / f"before-migration-{time.time_ns()}.db"))
    for old in sorted(folder.glob("before-migration-*.db"))[:-BACKUPS_KEPT]:
        old.unlink()


def migrate(db: Database, files: dict[tuple[str, int], Path]) -> None:
    with db.transaction():
        db.run("CREATE TABLE IF NOT EXISTS migrations ( -- scope: machine\n package TEXT, number INTEGER)")
        for (package, number), file in files.items():
            for statement in _statements(file.read_text()):
                db.run(statement)
            db.insert("migrations", {"package": package, "number": number})
        declared_scopes(db)


def _statements(script: str) -> Iterator[str]:
    statement = ""
    for line in script.splitlines(keepends=True):
        statement += line
        if sqlite3.complete_statement(statement):
            yield statement
            statement = ""
