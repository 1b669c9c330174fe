"""Runs routines' checks in the background, and keeps count of the ones that break.

A check that a restart cut off is broken, and is never run again: nothing says how much of it was done.
"""

from collections.abc import Callable

from lookout.chats.modes import FREEDOM
from lookout.notifications.record import Notifications
from lookout.routines.backlog import Backlog, Event
from lookout.routines.book import Book
from lookout.routines.checks import Checks, Finding
from lookout.routines.history import History
from lookout.routines.records import Routine, StoredRun
from lookout.routines.venues import Venues
from lookout.store.database import Database
from lookout.system.tasks import Tasks

_CUT_OFF = Finding(broken="Lookout stopped while it ran")


class Checking:
    def __init__(
        self,
        db: Database,
        tasks: Tasks,
        notifications: Notifications,
        book: Book,
        history: History,
        backlog: Backlog,
        venues: Venues,
        checks: Checks,
    ) -> None:
        self._db = db
        self._tasks = tasks
        self._notifications = notifications
        self._book = book
        self._history = history
        self._backlog = backlog
        self._venues = venues
        self._checks = checks
        self._sifting: set[str] = set()

    def check(self, routine: Routine, then: Callable[[Routine, Finding | None], None]) -> None:
        """`then` runs in the transaction that records the finding: None if the check was taken off meanwhile."""

        async def work() -> None:
            finding = await self._find(routine.routine)
            with self._db.transaction():
                if now := self._book.find(routine.routine):
                    then(self._note(now, finding) if finding else now, finding)

        self._db.after_commit(lambda: self._tasks.spawn(work()))

    def cut_off(self, routine: Routine, then: Callable[[Routine, Finding | None], None]) -> None:
        """At once, so that the run is out of the way of the times that came while Lookout was off."""
        with self._db.transaction():
            then(self._note(routine, _CUT_OFF) if routine.check_first else routine, _CUT_OFF)

    def sift(self, routine: Routine, then: Callable[[Routine], None]) -> None:
        """Check each of a routine's new events, in order. `then` runs with each that passes."""

        def start() -> None:
            if routine.routine not in self._sifting and self._backlog.unchecked(routine):
                self._sifting.add(routine.routine)
                self._tasks.spawn(self._sift(routine.routine, then))

        self._db.after_commit(start)

    async def _sift(self, id: str, then: Callable[[Routine], None]) -> None:
        try:
            while (routine := self._book.find(id)) and (event := self._backlog.unchecked(routine)):
                if routine.paused or self._venues.stands_still(routine.agent):
                    return
                self._backlog.mark(routine, event, "checking")
                finding = _CUT_OFF if event.state == "checking" else await self._find(id, event.body)
                with self._db.transaction():
                    now = self._book.find(id)
                    if now and finding and self._judge(self._note(now, finding), event, finding):
                        then(self._book.get(id))
                    elif now and not finding:
                        then(now)
        finally:
            self._sifting.discard(id)

    def _judge(self, routine: Routine, event: Event, finding: Finding) -> bool:
        """An event whose check broke goes through: it comes only once, and nothing says that it is harmless."""
        check = routine.check_first
        if check is None or not self._backlog.is_checking(routine, event):
            return False  # The check was taken off meanwhile, which let every event through.
        if finding.broken or finding.meets(check.when, routine.digest):
            self._book.change(routine, digest=finding.digest)
            self._backlog.mark(routine, event, "passed", finding.printed)
            return True
        self._backlog.mark(routine, event, "done")
        run = StoredRun.of(
            routine, event.received, "quiet", origin="webhook", events=1, printed=finding.printed
        )
        self._history.close(self._history.add(run), "quiet")
        return False

    async def _find(self, id: str, body: bytes = b"") -> Finding | None:
        routine = self._book.find(id)
        if routine is None or routine.check_first is None:
            return None
        chat = self._venues.chat_for(routine)
        if routine.check_mode and FREEDOM[chat.mode] < FREEDOM[routine.check_mode]:
            return Finding(broken=f"a model wrote it, and its chat is now in {chat.mode} mode")
        return await self._checks.run(chat, routine.check_first, body)

    def _note(self, routine: Routine, finding: Finding) -> Routine:
        """One break may be a passing fault. The second in a row tells the user, unless there will be no second."""
        breaks = routine.breaks + 1 if finding.broken else 0
        if breaks == (1 if routine.timetable.is_once else 2):
            title = f'The check of routine "{routine.name}" is broken'
            effect = "Events run unchecked" if routine.is_webhook else "The routine doesn't run"
            body = f"{effect} until it works: {finding.broken}."
            self._notifications.record(self._venues.home(routine), title, body)
        return self._book.change(routine, breaks=breaks, broken=finding.broken, printed=finding.printed)
