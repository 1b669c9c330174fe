"""The routines of this machine: their rows, and the one timer that each has for its next time."""

from lookout.agents.names import key_of
from lookout.routines.records import Routine
from lookout.store.database import Database
from lookout.store.events import Events
from lookout.store.timers import Timers
from lookout.system.errors import Refusal

DUE, RETRY, TEND = "routine", "routine_retry", "routine_tend"
"""Kinds of timer, each keyed by a routine's id."""


class Book:
    def __init__(self, db: Database, events: Events, timers: Timers) -> None:
        self._db = db
        self._events = events
        self._timers = timers

    def find(self, id: str) -> Routine | None:
        found = self.where("routine = ?", id)
        return found[0] if found else None

    def get(self, id: str) -> Routine:
        return self.named(id, [])

    def named(self, named: str, among: list[Routine]) -> Routine:
        """By its id, or by its name in any case."""
        if routine := self.find(named):
            return routine
        found = [each for each in among if key_of(each.name) == key_of(named)]
        if len(found) > 1:
            raise Refusal(
                "unknown_routine",
                f"More than one routine is called {named[:100]!r}.",
                f"Name its agent too, or give its id: {', '.join(each.routine for each in found[:10])}.",
            )
        if not found:
            names = ", ".join(each.name for each in among[:20])
            next = f"The routines are: {names}." if names else "`lookout routine list` lists the routines."
            raise Refusal("unknown_routine", f"There is no routine {named[:100]!r}.", next)
        return found[0]

    def where(self, condition: str, *values: object) -> list[Routine]:
        rows = self._db.all(f"SELECT * FROM routines WHERE {condition} ORDER BY rowid", *values)
        return [Routine(**row) for row in rows]

    def of_owner(self, owner: str) -> list[Routine]:
        return self.where("agent = ?1 OR chat = ?1", owner)

    def has_any(self, chat: str) -> bool:
        return self._db.kept.one("SELECT 1 FROM routines WHERE chat = ? LIMIT 1", chat) is not None

    def add(self, routine: Routine) -> Routine:
        self._db.insert("routines", dict(routine))
        return self.change(routine, next=routine.next)

    def change(self, routine: Routine, **changes: object) -> Routine:
        self._db.update("routines", {"routine": routine.routine}, changes)
        routine = routine.model_copy(update=changes)
        if "next" in changes:
            self.wake(routine, DUE, routine.next)
        self.changed(routine)
        return routine

    def changed(self, routine: Routine) -> None:
        self._events.changed("routine", routine.routine)

    def wake(self, routine: Routine, kind: str, at: float | None) -> None:
        """Set one of its timers, or cancel it."""
        if at is None:
            self._timers.cancel(kind, routine.routine)
        else:
            self._timers.set(kind, routine.routine, at, agent=routine.agent, chat=routine.chat)

    def wakes_at(self, routine: Routine, kind: str) -> float | None:
        return self._timers.due(kind, routine.routine)

    def delete(self, routine: Routine) -> None:
        for table in ("routines", "routine_runs", "webhook_events"):
            self._db.run(f"DELETE FROM {table} WHERE routine = ?", routine.routine)
        for kind in (DUE, RETRY, TEND):
            self.wake(routine, kind, None)
        self.changed(routine)
