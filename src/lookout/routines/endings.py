"""What the end of a run's turn sets off: its record, another try, a notice of failure, the next events."""

from lookout.chats.directory import Chats
from lookout.chats.entries import NoticeEntry
from lookout.chats.log import Log
from lookout.chats.records import Chat, Turn
from lookout.notifications.record import Notifications
from lookout.routines import briefing
from lookout.routines.backlog import Backlog
from lookout.routines.book import RETRY, Book
from lookout.routines.firing import Firing
from lookout.routines.history import History
from lookout.routines.records import FIRED, Routine, StoredRun
from lookout.routines.reports import Reports
from lookout.system.clock import Clock

ONCE_LADDER, RECURRING_LADDER = (5, 15, 30, 60), (5,)
"""Minutes from each failure to the next try."""


class Endings:
    def __init__(
        self,
        clock: Clock,
        chats: Chats,
        log: Log,
        notifications: Notifications,
        book: Book,
        history: History,
        backlog: Backlog,
        firing: Firing,
        reports: Reports,
    ) -> None:
        self._clock = clock
        self._chats = chats
        self._log = log
        self._notifications = notifications
        self._book = book
        self._history = history
        self._backlog = backlog
        self._firing = firing
        self._reports = reports

    def settled(self, chat: Chat, turn: Turn) -> None:
        """A turn that the user retries by hand ends here a second time, and its run takes the new ending."""
        run = self._history.find(turn.cause.conversation) if turn.sender.kind == "routine" else None
        if run is None or (run.in_chat, run.turn) != (chat.chat, turn.number):
            return
        routine = self._book.get(run.routine)
        is_latest = run.state == "running" or (
            not self._history.open(routine) and self._history.latest(routine, FIRED) == run
        )
        has_the_batch = (
            run.events and is_latest and (run.state == "running" or self._book.wakes_at(routine, RETRY))
        )
        if is_latest:
            self._book.wake(routine, RETRY, None)
        if turn.state == "done":
            self._ran(routine, run, chat, turn)
        elif turn.state == "stopped":
            self._history.close(run, "stopped", usage=turn.usage)
        else:
            self._failed(routine, run, chat, turn, may_retry=is_latest)
        if has_the_batch and not self._book.wakes_at(routine, RETRY):
            self._backlog.finish(routine)
        if run.events or routine.is_webhook:
            self._firing.take_events_soon(routine, after_a_stop=turn.state == "stopped")

    def _ran(self, routine: Routine, run: StoredRun, chat: Chat, turn: Turn) -> None:
        nothing = self._reports.said(turn) is None
        self._history.close(run, "ran", reason=None, nothing_to_report=nothing, usage=turn.usage)
        self._book.change(routine, failing=False)
        if nothing:
            data = routine.tag | {"amends": briefing.RUN, "nothingToReport": True}
            self._log.append(
                chat.chat,
                turn.number,
                NoticeEntry(topic=briefing.QUIET, title="Nothing to report", data=data),
            )
            if not chat.agent and not run.was_unread:
                self._chats.change(chat.chat, unread=False)

    def _failed(self, routine: Routine, run: StoredRun, chat: Chat, turn: Turn, *, may_retry: bool) -> None:
        problem = turn.problem
        reason = problem.message if problem else "Its turn stopped short."
        self._history.close(run, "failed", reason=reason, usage=turn.usage)
        again = self._next_try(routine, run, turn) if may_retry else None
        if again:
            self._book.wake(routine, RETRY, again)
        if not routine.failing or routine.timetable.is_once:
            # Routines that meet one spent plan share one notice.
            spent = (
                problem
                and turn.state == "quota"
                and f"{problem.model} {(problem.resets_at or run.due) // 3600}"
            )
            title = f'Routine "{routine.name}" failed'
            self._notifications.record(chat, title, reason, key=f"routines spent {spent}" if spent else None)
        self._book.change(routine, failing=True, digest=None)  # What changed is still news to the next check.
        self._reports.failed(routine, chat, reason, briefing.failure(routine, problem, again))

    def _next_try(self, routine: Routine, run: StoredRun, turn: Turn) -> float | None:
        """A turn that is held, at a limit or after too many restarts, is the user's to let go."""
        ladder = ONCE_LADDER if routine.timetable.is_once else RECURRING_LADDER
        if turn.state == "held" or routine.paused or run.attempt >= len(ladder):
            return None
        plan_is_back = turn.problem.resets_at if turn.problem and turn.state == "quota" else None
        again = max(self._clock.now() + ladder[run.attempt] * 60, plan_is_back or 0)
        return None if routine.next is not None and routine.next <= again else again
