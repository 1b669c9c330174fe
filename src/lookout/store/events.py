"""Tells watchers what was committed. Nothing here is stored: a watcher that falls behind is dropped,
and catches up from the database."""

import asyncio
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from lookout.store.database import Database
from lookout.system.errors import Refusal

BACKLOG = 2000
CHANGES = "changes"
"""The topic that carries every `Change`."""


@dataclass(frozen=True, slots=True)
class Change:
    """A record was made, changed or deleted; whoever cares reads it again."""

    kind: str
    id: str = ""


class Subscription:
    def __init__(self, only: type, sync: Callable[[], None]) -> None:
        self._sync = sync
        self._only = only
        self._waiting: deque[object] = deque()
        self._ready = asyncio.Event()
        self._dropped = False

    def offer(self, event: object) -> None:
        if not isinstance(event, self._only):
            return
        if len(self._waiting) >= BACKLOG:
            self._dropped = True
            self._waiting.clear()
        if not self._dropped:
            self._waiting.append(event)
        self._ready.set()

    async def batch(self) -> list[object]:
        """Every event since the last call, waiting for at least one."""
        await self._ready.wait()
        if self._dropped:
            raise Refusal("lagging", "This watch fell too far behind.", "Watch again from where you were.")
        self._sync()
        self._ready.clear()
        events = list(self._waiting)
        self._waiting.clear()
        return events


class Events:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._topics: dict[str, set[Subscription]] = {}

    def publish(self, topic: str, event: object) -> None:
        """Deliver `event` once the current transaction commits; at once outside of one."""
        self._db.after_commit(lambda: self._deliver(topic, event))

    def changed(self, kind: str, id: str = "") -> None:
        """Publish a `Change` to those who watch that id, and to those who watch everything."""
        for topic in (id, CHANGES):
            self.publish(topic, Change(kind, id))

    def is_watched(self, topic: str) -> bool:
        return topic in self._topics

    def _deliver(self, topic: str, event: object) -> None:
        for subscription in self._topics.get(topic, ()):
            subscription.offer(event)

    @contextmanager
    def subscribe(self, topic: str, only: type = object) -> Iterator[Subscription]:
        subscription = Subscription(only, self._db.sync)
        self._topics.setdefault(topic, set()).add(subscription)
        try:
            yield subscription
        finally:
            self._topics[topic].discard(subscription)
            if not self._topics[topic]:
                del self._topics[topic]
