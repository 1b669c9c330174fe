import asyncio
import re
from pathlib import Path

import pytest

import lookout
from lookout.store.events import BACKLOG, Events
from lookout.store.migrations import open_database
from lookout.store.scopes import declared_scopes
from lookout.store.settings import Settings
from lookout.store.timers import Timers
from lookout.system.clock import Clock
from lookout.system.errors import Refusal

FULL = 2
"""SQLite's number for `synchronous = FULL`."""


@pytest.fixture
def db(tmp_path):
    db = open_database(tmp_path / "lookout.db")
    yield db
    db.close()


def test_an_undone_transaction_takes_its_effects_with_it(db):
    settings, effects = Settings(db), []

    with db.transaction():
        settings.set("outer", 1)
        db.after_commit(lambda: effects.append("outer"))
        with pytest.raises(KeyError), db.transaction():
            settings.set("inner", 1)
            db.after_commit(lambda: effects.append("inner"))
            raise KeyError
        assert effects == []

    assert (effects, settings.get("outer"), settings.get("inner")) == (["outer"], 1, None)


def test_nothing_commits_by_itself_after_sqlite_gave_up_the_transaction(db):
    settings = Settings(db)

    with pytest.raises(Refusal, match="disk is full"), db.transaction():
        db.connection.execute("ROLLBACK")  # As SQLite does on a full disk.
        settings.set("half", 1)

    assert settings.get("half") is None


async def test_what_is_written_in_stride_is_synced_before_anyone_hears_of_it(db, monkeypatch):
    order, events = [], Events(db)
    monkeypatch.setattr("lookout.store.database._sync_file", lambda _: order.append("synced"))

    with events.subscribe("topic") as news:
        with db.transaction_in_stride():
            Settings(db).set("noted", 1)
            events.publish("topic", "heard")
            db.after_commit(lambda: order.append(db.value("PRAGMA synchronous")))
        order += await news.batch()
    assert order == [FULL, "synced", "heard"]

    with pytest.raises(KeyError), db.transaction_in_stride():
        raise KeyError
    assert db.value("PRAGMA synchronous") == FULL
    await asyncio.sleep(0)
    assert order[3:] == ["synced"]


def test_a_kept_answer_follows_every_write_and_every_undoing(db):
    def both():
        sql = "SELECT count(*) + (SELECT count(*) FROM drafts) FROM settings WHERE name > ?"
        return db.kept.value(sql, ""), db.value(sql, "")

    assert both() == (0, 0)
    db.insert("settings", {"name": "a", "value": "1"})
    assert both() == (1, 1)
    with pytest.raises(KeyError), db.transaction():
        db.run("with one AS (SELECT 'c', 'Hi') replace into \"Drafts\" SELECT * FROM one")
        assert both() == (2, 2)
        raise KeyError
    assert both() == (1, 1)
    db.run("DELETE FROM settings")
    assert both() == (0, 0)


def test_no_table_is_written_by_a_statement_that_does_not_name_it(db):
    """Kept answers rely on it."""
    sql = "SELECT name FROM sqlite_master WHERE type IN ('trigger', 'view') OR sql GLOB '*REFERENCES*'"
    assert {row[0] for row in db.all(sql)} == {"entry_added", "entry_deleted"}


def test_migrations_apply_in_order_once_and_all_or_none(tmp_path):
    sql = tmp_path / "source" / "notes" / "sql"
    sql.mkdir(parents=True)

    def rows():
        db = open_database(tmp_path / "db", tmp_path / "source")
        try:
            return [tuple(row) for row in db.all("SELECT * FROM notes")]
        finally:
            db.close()

    (sql / "001_notes.sql").write_text(
        "CREATE TABLE notes ( -- scope: chat\n chat TEXT);\nINSERT INTO notes VALUES ('a;b');\n"
    )
    assert rows() == rows() == [("a;b",)]
    (sql / "002_more.sql").write_text("ALTER TABLE notes ADD COLUMN size INTEGER DEFAULT 7;\n")
    (sql / "003_unowned.sql").write_text("CREATE TABLE strays (x);\n")
    with pytest.raises(ValueError, match="strays must declare"):
        rows()
    (sql / "003_unowned.sql").unlink()
    assert rows() == [("a;b", 7)]


def test_every_owned_table_names_its_owner(db):
    for table, scopes in declared_scopes(db).items():
        columns = {row["name"] for row in db.all(f"PRAGMA table_info({table})")}
        assert scopes & {"chat", "agent"} <= columns, table


def test_a_file_that_is_no_database_is_named(tmp_path):
    (tmp_path / "db").write_text("not a database " * 100)
    with pytest.raises(Refusal, match="can't be read"):
        open_database(tmp_path / "db")


async def test_timers_fire_once_in_order_and_one_that_fails_is_tried_again(db):
    clock, fired, broken = Clock(), [], {"b"}
    timers = Timers(db, clock)

    def handle(key):
        if key in broken:
            raise RuntimeError
        fired.append(key)

    timers.on("test", handle)
    for key, seconds in (("c", 300), ("b", 200), ("a", 100), ("cancelled", 100), ("late", 9000)):
        timers.set("test", key, clock.now() + seconds)
    timers.cancel("test", "cancelled")
    timers.start()

    clock.advance(400)
    assert fired == ["a", "c"]
    broken.clear()
    clock.advance(60)
    clock.advance(60)
    assert fired == ["a", "c", "b"] and timers.due("test", "late")
    timers.stop()


async def test_a_timer_notices_a_suspend(db, monkeypatch):
    monkeypatch.setattr("lookout.store.timers.LONGEST_NAP", 0.01)
    clock, fired = Clock(), asyncio.Event()
    timers = Timers(db, clock)
    timers.on("test", lambda _: fired.set())
    timers.set("test", "morning", clock.now() + 8 * 3600)
    timers.start()

    clock.offset += 9 * 3600  # The wall clock jumps, and nobody is told.

    assert await fired.wait() and timers.due("test", "morning") is None


async def test_a_watcher_that_stops_reading_is_dropped_alone(db):
    events = Events(db)
    with events.subscribe("topic") as slow, events.subscribe("topic") as quick:
        for number in range(BACKLOG + 1):
            events.publish("topic", number)
            assert await quick.batch() == [number]
        with pytest.raises(Refusal, match="too far behind"):
            await slow.batch()


def test_no_statement_writes_a_table_that_it_does_not_name():
    """Kept answers would go stale. Only the search index has triggers, and nothing keeps its answers."""
    schema = "\n".join(each.read_text() for each in Path(lookout.__file__).parent.glob("*/sql/*.sql"))
    hidden = re.findall(r"CREATE (?:TRIGGER|VIEW) \w+|ON (?:DELETE|UPDATE) (?:CASCADE|SET)", schema, re.I)
    assert hidden == ["CREATE TRIGGER entry_added", "CREATE TRIGGER entry_deleted"]
