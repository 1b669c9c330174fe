"""Standing facts that every machine must know even while it is cut off, such as Pause all or an agent's limits.

Mail is for what happens; a bulletin is for what holds, so only its last value is kept. Each machine writes only its
own, to its database first and to a bucket when it can, and reads all the others' before it starts anything.
"""

import logging
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable
from contextlib import suppress

from pydantic_core import from_json, to_json

from lookout.account.keys import AccountKeys
from lookout.machines.listening import persistently
from lookout.plane.link import Link
from lookout.store.database import Database
from lookout.store.events import CHANGES, Change, Events
from lookout.system.errors import Refusal
from lookout.system.shapes import Json

logger = logging.getLogger(__name__)

_BUCKET = _TOPIC = "bulletins"
_KEY = "topic = ? AND subject = ? AND machine = ?"
_DUE = "bulletins due"

Refresh = Callable[[str | None], Awaitable[None]]
"""Brings this machine's bulletins up to date with one record, or with all of them."""


class Bulletins:
    def __init__(self, db: Database, events: Events, account: AccountKeys, link: Link) -> None:
        self._db = db
        self._events = events
        self._account = account
        self._link = link
        self._me = link.membership.machine.id
        self._listeners: dict[str, Callable[[str, Json | None], None]] = {}
        self._sources: dict[str, list[Refresh]] = defaultdict(list)
        self._is_empty = not db.one("SELECT 1 FROM bulletins")
        self.kept_when_alone: set[str] = set()
        """The topics that outlast this machine's leaving the account."""
        link.on_connected.append(self._read)
        link.while_connected += map(persistently, (self._listen, self._write, self._follow))
        link.on_left.append(self._clear)
        link.serve(_TOPIC, self._take_handed)

    def on(self, topic: str, listener: Callable[[str, Json | None], None]) -> None:
        """Hear of another machine's bulletin in the transaction that stores it: its subject, and the `latest` before."""
        self._listeners[topic] = listener

    def follow(self, refresh: Refresh, *kinds: str) -> None:
        """Run `refresh` on each connection, and after each change of those kinds."""
        for kind in kinds:
            self._sources[kind].append(refresh)

    def post(self, topic: str, subject: str, value: Json, *, private: bool = False) -> None:
        """It becomes the `latest`, whatever the machines' clocks say. A private one stays here until `share`."""
        sql = "SELECT max(stamp) FROM bulletins WHERE topic = ? AND subject = ?"
        stamp = max(time.time(), (self._db.value(sql, topic, subject) or 0) + 0.001)
        self._store(topic, subject, self._me, stamp, value, "private" if private else "due")

    def assume(self, topic: str, subject: str, value: Json) -> None:
        """For this machine to go by, until any machine says otherwise."""
        if self.latest(topic, subject) is None:
            self._store(topic, subject, self._me, 0, value, "private")

    def share(self, topic: str, subject: str) -> None:
        self._db.run(
            f"UPDATE bulletins SET state = 'due' WHERE {_KEY} AND state = 'private'", topic, subject, self._me
        )
        self._events.publish(_DUE, True)

    def withdraw(self, topic: str, subject: str) -> None:
        if self.own(topic, subject) is not None:
            self._db.run(
                f"UPDATE bulletins SET value = NULL, state = 'due' WHERE {_KEY}", topic, subject, self._me
            )
            self._events.publish(_DUE, True)

    def own(self, topic: str, subject: str) -> Json | None:
        return self.each(topic, subject).get(self._me)

    def latest(self, topic: str, subject: str) -> Json | None:
        return next(iter(self.each(topic, subject).values()), None)

    def each(self, topic: str, subject: str) -> dict[str, Json]:
        """By the machine that wrote it, the latest first."""
        if self._is_empty:
            return {}
        sql = "SELECT machine, value FROM bulletins WHERE topic = ? AND subject = ? AND value NOT NULL"
        return dict(map(tuple, self._db.all(f"{sql} ORDER BY stamp DESC, machine", topic, subject)))

    def all_own(self, topic: str) -> dict[str, Json]:
        sql = "SELECT subject, value FROM bulletins WHERE topic = ? AND machine = ? AND value NOT NULL"
        return dict(map(tuple, self._db.all(sql, topic, self._me)))

    def subjects(self, topic: str) -> list[str]:
        return [
            row[0] for row in self._db.all("SELECT DISTINCT subject FROM bulletins WHERE topic = ?", topic)
        ]

    def give_way(self, topic: str, subject: str) -> None:
        """Withdraw this machine's, if another's is later."""
        if next(iter(self.each(topic, subject)), self._me) != self._me:
            self.withdraw(topic, subject)

    def hide(self, secret: str) -> str:
        """Bulletins lie open in the database, so a secret in one is sealed."""
        return self._account.seal(_TOPIC, secret.encode()).hex()

    def reveal(self, hidden: str) -> str:
        return self._account.open(_TOPIC, bytes.fromhex(hidden)).decode()

    async def hand_to(self, machine: str, subject: str) -> None:
        """Give one machine this one's bulletins on a subject now, ahead of a call that they bear on."""
        sql = "SELECT topic, stamp, value FROM bulletins WHERE subject = ? AND machine = ? AND value NOT NULL"
        rows = self._db.all(sql, subject, self._me)
        await self._link.request(machine, _TOPIC, to_json([subject, [tuple(row) for row in rows]]))

    def _clear(self) -> None:
        sql = "DELETE FROM bulletins WHERE topic NOT IN (SELECT value FROM json_each(?))"
        self._db.run(sql, list(self.kept_when_alone))

    async def _take_handed(self, sender: str, body: bytes) -> bytes:
        subject, rows = from_json(body)
        for topic, stamp, value in rows:
            self._take(f"{topic} {subject} {sender}", to_json([stamp, value]))
        return b""

    async def _read(self) -> None:
        held = {key: value for key, (value, _) in (await self._link.bucket(_BUCKET).items()).items()}
        with self._db.transaction():
            # Oldest last: what a later one replaced never takes effect on the way.
            for key in sorted(held, key=lambda key: from_json(held[key])[0], reverse=True):
                self._take(key, held[key])
            for topic, subject, stamp in self._db.all(
                "SELECT topic, subject, stamp FROM bulletins WHERE machine = ? AND state = 'shared'", self._me
            ):
                if (
                    from_json(held.get(f"{topic} {subject} {self._me}", b"[0]"))[0] != stamp
                ):  # The plane lost it.
                    self._db.run(f"UPDATE bulletins SET state = 'due' WHERE {_KEY}", topic, subject, self._me)

    async def _listen(self) -> None:
        async for entry in self._link.bucket(_BUCKET).watch():
            self._take(entry.key, entry.value)

    def _take(self, key: str, packed: bytes | None) -> None:
        topic, subject, machine = key.split(" ")
        known = self._db.value(f"SELECT stamp FROM bulletins WHERE {_KEY}", topic, subject, machine)
        stamp, value = from_json(packed) if packed else (0, {})
        if machine == self._me or (stamp <= (known or 0) if packed else known is None):
            return
        with self._db.transaction():
            before = self.latest(topic, subject)
            if packed:
                self._store(topic, subject, machine, stamp, value, "shared")
            else:
                self._db.run(f"DELETE FROM bulletins WHERE {_KEY}", topic, subject, machine)
            if topic in self._listeners:
                self._announce(topic, subject, before)

    def _announce(self, topic: str, subject: str, before: Json | None) -> None:
        """A fault over one bulletin must not keep the others, a pause among them, from being read."""
        try:
            with self._db.transaction():
                self._listeners[topic](subject, before)
        except Exception as error:
            if isinstance(error, Refusal) and error.code == "disk_full":
                raise
            logger.exception("The bulletin %s %s could not be acted on", topic, subject)

    def _store(self, topic: str, subject: str, machine: str, stamp: float, value: Json, state: str) -> None:
        self._db.run(
            "REPLACE INTO bulletins VALUES (?, ?, ?, ?, ?, ?)", topic, subject, machine, stamp, value, state
        )
        self._is_empty = False
        if state == "due":
            self._events.publish(_DUE, True)

    async def _write(self) -> None:
        bucket = self._link.bucket(_BUCKET)
        while True:
            while row := self._db.one("SELECT * FROM bulletins WHERE state = 'due' ORDER BY stamp LIMIT 1"):
                key, unchanged = tuple(row)[:4], f"{_KEY} AND stamp = ?"
                if row["value"] is None:
                    await bucket.delete(" ".join(key[:3]))
                    self._db.run(f"DELETE FROM bulletins WHERE {unchanged}", *key)
                else:
                    await bucket.put(" ".join(key[:3]), to_json([row["stamp"], row["value"]]))
                    self._db.run(
                        f"UPDATE bulletins SET state = 'shared' WHERE {unchanged} AND value NOT NULL", *key
                    )
            with self._events.subscribe(_DUE) as due, suppress(Refusal):
                await due.batch()

    async def _follow(self) -> None:
        with self._events.subscribe(CHANGES, Change) as changes:
            for refresh in dict.fromkeys(each for listed in self._sources.values() for each in listed):
                await refresh(None)
            while True:
                for change in dict.fromkeys(await changes.batch()):
                    assert isinstance(change, Change)
                    for refresh in self._sources.get(change.kind, ()):
                        await refresh(change.id or None)
