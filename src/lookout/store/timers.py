"""Durable timers. A handler runs in the transaction that removes its timer, so it fires once."""

import asyncio
import logging
from collections.abc import Callable
from contextlib import closing
from itertools import filterfalse, islice

from lookout.store.database import Database, Row
from lookout.system.clock import Clock

logger = logging.getLogger(__name__)

# The event loop's clock stands still in a suspend. Waking this often, and only while a timer is
# set, bounds how late a timer can be after one.
LONGEST_NAP = 20.0
AFTER_A_FAILURE = 30.0


class Timers:
    def __init__(self, db: Database, clock: Clock) -> None:
        self._db = db
        self._clock = clock
        self._handlers: dict[str, Callable[[str], object]] = {}
        self._put_off: dict[tuple[str, str], float] = {}
        self._nap: asyncio.TimerHandle | None = None
        self._running = False
        self.holds: list[Callable[[str, str | None, str | None], bool]] = []
        """Given a timer's kind, agent and chat, each may keep it from firing. Call `review` when it lets go."""
        clock.on_jump.append(self._fire)

    def on(self, kind: str, handler: Callable[[str], object]) -> None:
        """Call `handler(key)` when a timer of this kind is due."""
        self._handlers[kind] = handler

    def set(
        self, kind: str, key: str, due: float, *, chat: str | None = None, agent: str | None = None
    ) -> None:
        """Set or move a timer. One with a `chat` or an `agent` goes where its owner goes."""
        row = {"kind": kind, "key": key, "due": due, "chat": chat, "agent": agent}
        self._db.insert("timers", row, replace=True)
        self._db.after_commit(self._arm)

    def cancel(self, kind: str, key: str) -> None:
        self._db.run("DELETE FROM timers WHERE kind = ? AND key = ?", kind, key)

    def due(self, kind: str, key: str) -> float | None:
        due: float | None = self._db.value("SELECT due FROM timers WHERE kind = ? AND key = ?", kind, key)
        return due

    def start(self) -> None:
        self._running = True
        self._arm()

    def stop(self) -> None:
        self._running = False
        self._arm()

    def review(self) -> None:
        self._db.after_commit(self._arm)

    def _is_held(self, timer: Row) -> bool:
        return any(holds(timer["kind"], timer["agent"], timer["chat"]) for holds in self.holds)

    def _arm(self) -> None:
        if self._nap:
            self._nap.cancel()
        if not self._running:
            return
        with closing(self._db.run("SELECT * FROM timers ORDER BY due")) as timers:
            soonest = list(islice(filterfalse(self._is_held, timers), len(self._put_off) + 1))
        if times := [max(each["due"], self._put_off.get((each["kind"], each["key"]), 0)) for each in soonest]:
            wait = min(max(min(times) - self._clock.now(), 0.001), LONGEST_NAP)
            self._nap = asyncio.get_running_loop().call_later(wait, self._fire)

    def _fire(self) -> None:
        now = self._clock.now()
        self._put_off = {timer: until for timer, until in self._put_off.items() if until > now}
        for timer in self._db.all("SELECT * FROM timers WHERE due <= ? ORDER BY due", now):
            kind, key = timer["kind"], timer["key"]
            if not self._running or (kind, key) in self._put_off or self._is_held(timer):
                continue
            try:
                with self._db.transaction():
                    sql = "DELETE FROM timers WHERE kind = ? AND key = ? AND due <= ?"
                    if self._db.run(sql, kind, key, now).rowcount:
                        self._handlers[kind](key)
            except Exception:
                logger.exception("The timer %s %s failed, and will be tried again", kind, key)
                self._put_off[kind, key] = now + AFTER_A_FAILURE
        self._arm()
