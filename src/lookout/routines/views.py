"""A routine as callers see it."""

from datetime import datetime, time

from pydantic import Field

from lookout.chats.directory import Chats
from lookout.operations.caller import Caller
from lookout.routines.backlog import Backlog
from lookout.routines.book import RETRY, Book
from lookout.routines.history import History
from lookout.routines.records import FIRED, CheckFirst, Missed, Routine, Run, RunsIn, StoredRun
from lookout.routines.schedule import Schedule
from lookout.routines.venues import Venues
from lookout.routines.webhooks import PATH
from lookout.store.address import account_base
from lookout.store.settings import Settings
from lookout.store.zone import day_of, user_zone
from lookout.system.clock import Clock
from lookout.system.shapes import Shape, Time

FIRES_SHOWN = 3


class Webhook(Shape):
    url: str | None = Field(description="Null for a model.")
    secret: str | None = Field(None, description="Only in the answer that makes it. It is never shown again.")
    last_event: Time | None
    events_today: int
    waiting: int = Field(description="Events that no run has taken yet.")


class RoutineRow(Shape):
    routine: str
    agent: str | None
    chat: str | None = Field(description="The chat that it belongs to, when it is not an agent's.")
    name: str
    prompt: str
    labels: list[str] = Field(description="`mail` if a chat that had read mail wrote it.")
    schedule: Schedule
    words: str = Field(description="The schedule in words.")
    zone: str
    fires: list[Time] = Field(description="Its next times; while it is paused, those that it would have.")
    paused: bool
    missed: Missed
    runs_in: RunsIn
    own_chat: str | None
    check: CheckFirst | None
    webhook: Webhook | None
    running: bool
    trouble: str | None = Field(description="Set when its last run failed, its check is broken, or it waits.")
    tries_again: Time | None
    last_run: Run | None = Field(description="The latest that fired.")
    skips: int = Field(description="Times skipped or missed since it last fired.")


class RoutineDetail(RoutineRow):
    runs: list[Run] = Field(
        description="Newest first: the latest 20 each of runs, quiet checks and lost times."
    )


class RoutineViews:
    def __init__(
        self,
        settings: Settings,
        clock: Clock,
        chats: Chats,
        book: Book,
        history: History,
        backlog: Backlog,
        venues: Venues,
    ) -> None:
        self._settings = settings
        self._clock = clock
        self._chats = chats
        self._book = book
        self._history = history
        self._backlog = backlog
        self._venues = venues

    def row(self, caller: Caller, routine: Routine, secret: str | None = None) -> RoutineRow:
        table, own = routine.timetable, self._venues.own_chat(routine) if routine.runs_in == "own" else None
        going, last = self._history.open(routine), self._history.latest(routine, FIRED)
        return RoutineRow(
            **dict(routine),
            schedule=table.schedule,
            words=table.words(),
            zone=table.zone,
            fires=table.upcoming(self._clock.now(), FIRES_SHOWN),
            own_chat=own and own.chat,
            check=routine.check_first,
            webhook=self._webhook(caller, routine, secret) if routine.is_webhook else None,
            running=going is not None,
            trouble=self._trouble(routine, going, last),
            tries_again=self._book.wakes_at(routine, RETRY),
            last_run=last and public(last),
        )

    def detail(self, caller: Caller, routine: Routine) -> RoutineDetail:
        return RoutineDetail(
            **dict(self.row(caller, routine)), runs=list(map(public, self._history.of(routine)))
        )

    def _webhook(self, caller: Caller, routine: Routine, secret: str | None) -> Webhook:
        zone = user_zone(self._settings)
        midnight = datetime.combine(day_of(self._clock.now(), zone), time(), zone).timestamp()
        return Webhook(
            url=None if caller.is_model else f"{account_base(self._settings)}{PATH}/{routine.routine}",
            secret=secret,
            last_event=self._backlog.last_received(routine),
            events_today=self._backlog.since(routine, midnight),
            waiting=self._backlog.waiting(routine),
        )

    def _trouble(self, routine: Routine, going: StoredRun | None, last: StoredRun | None) -> str | None:
        turn = self._chats.open_turn(going.in_chat) if going and going.in_chat else None
        if turn and turn.state == "parked":
            return "Waiting for its plan"
        if routine.broken:
            return f"Its check is failing: {routine.broken}"
        return f"Last run failed: {last.reason}" if last and last.state == "failed" else None


def public(run: StoredRun) -> Run:
    return Run(**dict(run))
