"""A workflow on a schedule. The schedule is the user's and is kept here, not in the file, so that cloning a
repository starts nothing. A time that passed while Lookout was off is recorded, and not made up."""

from lookout.chats.cause import Cause
from lookout.chats.directory import Chats
from lookout.projects.projects import Projects
from lookout.routines.schedule import ON_TIME, Passed, Timetable
from lookout.store.database import Database
from lookout.store.events import Events
from lookout.store.timers import Timers
from lookout.system.clock import Clock
from lookout.system.errors import Refusal
from lookout.system.shapes import Shape
from lookout.workflows import definition
from lookout.workflows.engine import Engine
from lookout.workflows.news import News
from lookout.workflows.records import Runs, RunState, StoredRun

_DUE = "workflow"


class Scheduled(Shape):
    chat: str
    project: str
    workflow: str
    timetable: Timetable
    input: str
    next: float


class Scheduling:
    def __init__(
        self,
        db: Database,
        events: Events,
        clock: Clock,
        timers: Timers,
        projects: Projects,
        chats: Chats,
        runs: Runs,
        news: News,
        engine: Engine,
    ) -> None:
        self._db = db
        self._events = events
        self._clock = clock
        self._timers = timers
        self._projects = projects
        self._chats = chats
        self._runs = runs
        self._news = news
        self._engine = engine
        timers.on(_DUE, self._due)

    def of(self, project: str) -> dict[str, Scheduled]:
        rows = self._db.all("SELECT * FROM workflow_schedules WHERE project = ?", project)
        return {row["workflow"]: Scheduled(**row) for row in rows}

    def set(self, scheduled: Scheduled) -> None:
        self._db.insert("workflow_schedules", dict(scheduled), replace=True)
        self._timers.set(_DUE, scheduled.chat, scheduled.next, chat=scheduled.chat)
        self._events.changed("workflow")

    def clear(self, scheduled: Scheduled) -> None:
        self._db.run("DELETE FROM workflow_schedules WHERE chat = ?", scheduled.chat)
        self._timers.cancel(_DUE, scheduled.chat)
        self._events.changed("workflow")

    def _due(self, chat: str) -> None:
        scheduled = Scheduled(**self._db.all("SELECT * FROM workflow_schedules WHERE chat = ?", chat)[0])
        now, table = self._clock.now(), scheduled.timetable
        earlier, due = table.passed(scheduled.next, now)
        if following := table.next(due):
            self.set(scheduled.model_copy(update={"next": following}))
        else:
            self.clear(scheduled)
        if now - due > ON_TIME:
            missed = Passed(scheduled.next, due, 1 + (earlier.times if earlier else 0))
            self._lose(scheduled, missed, "missed", "Lookout was off")
            return
        if earlier:
            self._lose(scheduled, earlier, "missed", "Lookout was off")
        if self._runs.going(chat):
            self._lose(scheduled, Passed(due, due), "skipped", "its last run was still going")
        elif self._chats.get(chat).archived:
            self._lose(scheduled, Passed(due, due), "skipped", "its chat was archived")
        else:
            self._run(scheduled)

    def _run(self, scheduled: Scheduled) -> None:
        run, project = self._draft(scheduled, self._clock.now()), self._projects.find(scheduled.project)
        assert project, "a project's chats go with it"
        try:
            run.definition = definition.read(project, scheduled.workflow)
        except Refusal as refusal:
            self._news.began(self._runs.add(run))
            self._engine.end(run, "failed", f"{refusal.message} {refusal.next}")
        else:
            self._engine.begin(run)

    def _lose(self, scheduled: Scheduled, times: Passed, state: RunState, why: str) -> None:
        table = scheduled.timetable
        when = table.say(times.first) + f" and {times.times - 1} more, up to {table.say(times.last)}" * (
            times.times > 1
        )
        run = self._draft(scheduled, times.first)
        run.state, run.reason, run.ended = state, f"It was due on {when}, and {why}.", self._clock.now()
        self._news.lost(self._runs.add(run))

    def _draft(self, scheduled: Scheduled, at: float) -> StoredRun:
        return StoredRun(**dict(scheduled), origin="schedule", cause=Cause(origin="workflow"), started=at)
