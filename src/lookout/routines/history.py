"""The record of a routine's runs. Those that fired, quiet checks, and lost times each keep their latest 20,
so that no kind pushes another out."""

from lookout.routines.records import FIRED, LOST, OPEN, Routine, RunState, StoredRun
from lookout.routines.schedule import Passed
from lookout.store.database import Database
from lookout.store.events import Events
from lookout.system.clock import Clock

KEPT = 20
_KINDS: tuple[tuple[RunState, ...], ...] = (FIRED, LOST, ("quiet",))


class History:
    def __init__(self, db: Database, events: Events, clock: Clock) -> None:
        self._db = db
        self._events = events
        self._clock = clock

    def find(self, id: str) -> StoredRun | None:
        return next(iter(self._where("run = ?", id)), None)

    def of(self, routine: Routine) -> list[StoredRun]:
        """Newest first."""
        return self._where("routine = ? ORDER BY rowid DESC", routine.routine)

    def latest(self, routine: Routine, states: tuple[RunState, ...]) -> StoredRun | None:
        found = self._where(f"routine = ? AND {_among(states)} ORDER BY rowid DESC LIMIT 1", routine.routine)
        return found[0] if found else None

    def open(self, routine: Routine) -> StoredRun | None:
        """A routine has at most one run going."""
        return self.latest(routine, OPEN)

    def checking(self) -> list[StoredRun]:
        return self._where("state = 'checking'")

    def waiting_in(self, chat: str) -> list[StoredRun]:
        return self._where("in_chat = ? AND state = 'waiting'", chat)

    def untold(self, owner: str) -> list[StoredRun]:
        return self._where("coalesce(agent, chat) = ? AND NOT told ORDER BY due", owner)

    def add(self, run: StoredRun) -> StoredRun:
        self._db.insert("routine_runs", dict(run))
        return self.change(run)

    def change(self, run: StoredRun, **changes: object) -> StoredRun:
        self._db.update("routine_runs", {"run": run.run}, changes)
        self._events.changed("routine", run.routine)
        return run.model_copy(update=changes)

    def close(self, run: StoredRun, state: RunState, **changes: object) -> StoredRun:
        lost = state in LOST
        if lost and run.origin == "schedule" and not run.attempt:
            self._count_skips(run.routine, run.times)
        run = self.change(run, state=state, ended=self._clock.now(), told=not lost, **changes)
        kind = _among(next(kind for kind in _KINDS if state in kind))
        self._db.run(
            "DELETE FROM routine_runs WHERE rowid IN (SELECT rowid FROM routine_runs"
            f" WHERE routine = ? AND {kind} ORDER BY rowid DESC LIMIT -1 OFFSET {KEPT})",
            run.routine,
        )
        return run

    def lose(self, routine: Routine, times: Passed, state: RunState, reason: str) -> None:
        """Record due times that didn't run. Neighbours with one fate share a row."""
        last = self._where("routine = ? ORDER BY rowid DESC LIMIT 1", routine.routine)
        if last and (last[0].state, last[0].reason, last[0].told, last[0].origin, last[0].attempt) == (
            (state, reason, False, "schedule", 0)
        ):
            self._count_skips(routine.routine, times.times)
            self.change(last[0], last_due=times.last, times=last[0].times + times.times)
        else:
            run = StoredRun.of(routine, times.first, state, last_due=times.last, times=times.times)
            self.close(self.add(run), state, reason=reason)

    def _count_skips(self, routine: str, times: int) -> None:
        self._db.run("UPDATE routines SET skips = skips + ? WHERE routine = ?", times, routine)

    def _where(self, condition: str, *values: object) -> list[StoredRun]:
        return [
            StoredRun(**row) for row in self._db.all(f"SELECT * FROM routine_runs WHERE {condition}", *values)
        ]


def _among(states: tuple[RunState, ...]) -> str:
    return f"state IN ({', '.join(map(repr, states))})"
