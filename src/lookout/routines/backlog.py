"""A webhook routine's events, from stored to done: new, checking, passed, taken by a run, done."""

from dataclasses import dataclass

from lookout.routines.records import Routine
from lookout.store.database import Database

BATCH_EVENTS, BATCH_BYTES = 10, 32 * 1024
REMEMBERED = 30 * 86400
"""How long a repeat of an id is known for one."""
_COLUMNS = "id, received, state, kind, body, printed"
_WAITING = "state IN ('new', 'checking', 'passed')"


@dataclass(frozen=True)
class Event:
    id: str
    received: float
    state: str
    kind: str | None
    body: bytes
    printed: str | None = None


class Backlog:
    def __init__(self, db: Database) -> None:
        self._db = db

    def has(self, routine: Routine, id: str) -> bool:
        return bool(
            self._db.one("SELECT 1 FROM webhook_events WHERE routine = ? AND id = ?", routine.routine, id)
        )

    def add(self, routine: Routine, event: Event) -> None:
        self._db.insert("webhook_events", {"routine": routine.routine, "agent": routine.agent, **vars(event)})
        self._db.run(
            "DELETE FROM webhook_events INDEXED BY events_by_time WHERE routine = ? AND received < ? AND state = 'done'",
            routine.routine,
            event.received - REMEMBERED,
        )

    def waiting(self, routine: Routine) -> int:
        return self._count(routine, _WAITING)

    def since(self, routine: Routine, moment: float) -> int:
        return self._count(routine, "received >= ?", moment)

    def last_received(self, routine: Routine) -> float | None:
        last: float | None = self._db.value(
            "SELECT max(received) FROM webhook_events WHERE routine = ?", routine.routine
        )
        return last

    def routines_with_events(self) -> list[str]:
        sql = f"SELECT DISTINCT routine FROM webhook_events INDEXED BY waiting_events WHERE {_WAITING}"
        return [row[0] for row in self._db.all(sql)]

    def unchecked(self, routine: Routine) -> Event | None:
        found = self._where(routine, "state = 'checking' LIMIT 1") or self._where(
            routine, "state = 'new' ORDER BY rowid LIMIT 1"
        )
        return found[0] if found else None

    def is_checking(self, routine: Routine, event: Event) -> bool:
        return bool(self._count(routine, "id = ? AND state = 'checking'", event.id))

    def mark(self, routine: Routine, event: Event, state: str, printed: str | None = None) -> None:
        changes = {"body": None} if state == "done" else {"printed": printed}
        self._db.update(
            "webhook_events", {"routine": routine.routine, "id": event.id}, {"state": state, **changes}
        )

    def pass_all(self, routine: Routine) -> None:
        sql = "UPDATE webhook_events SET state = 'passed' WHERE routine = ? AND state IN ('new', 'checking')"
        self._db.run(sql, routine.routine)

    def take(self, routine: Routine) -> list[Event]:
        """The oldest that fit in one turn. One that is larger by itself has a turn alone.
        A routine has one batch at a time."""
        batch: list[Event] = []
        size = 0
        for event in self._where(routine, f"state = 'passed' ORDER BY rowid LIMIT {BATCH_EVENTS}"):
            size += len(event.body) + len(event.printed or "")
            if batch and size > BATCH_BYTES:
                break
            batch.append(event)
            self.mark(routine, event, "taken", event.printed)
        return batch

    def taken(self, routine: Routine) -> list[Event]:
        return self._where(routine, "state = 'taken' ORDER BY rowid")

    def finish(self, routine: Routine) -> None:
        """The batch has had its last run."""
        done = {"state": "done", "body": None, "printed": None}
        self._db.update("webhook_events", {"routine": routine.routine, "state": "taken"}, done)

    def _count(self, routine: Routine, condition: str, *values: object) -> int:
        sql = f"SELECT count(*) FROM webhook_events WHERE routine = ? AND {condition}"
        return int(self._db.value(sql, routine.routine, *values))

    def _where(self, routine: Routine, condition: str) -> list[Event]:
        sql = f"SELECT {_COLUMNS} FROM webhook_events WHERE routine = ? AND {condition}"
        return [Event(**row) for row in self._db.all(sql, routine.routine)]
