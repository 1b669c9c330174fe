"""Setting up, reading, changing and running routines."""

from pydantic import ConfigDict, Field

from lookout.agents.roster import Roster
from lookout.chats.directory import Chats
from lookout.chats.entries import UNTRUSTED, NoticeEntry
from lookout.chats.log import Log
from lookout.chats.records import Chat
from lookout.operations.caller import ANYONE, ONLY_YOU, YOU_AND_APPS, Caller
from lookout.operations.definition import Commit, Done, Input, operation
from lookout.routines import briefing
from lookout.routines.book import Book
from lookout.routines.checks import Checks, Finding
from lookout.routines.editing import LONGEST_NAME, Editing, has_routines, has_secret, keep_to_floor
from lookout.routines.firing import Firing
from lookout.routines.records import CheckFirst, Missed, Routine, Run, RunsIn
from lookout.routines.schedule import Schedule
from lookout.routines.venues import Venues
from lookout.routines.views import RoutineDetail, RoutineRow, RoutineViews, public
from lookout.routines.webhooks import LARGEST_BODY, Secrets
from lookout.system.clock import Clock
from lookout.system.errors import Refusal
from lookout.system.ids import new_id
from lookout.system.shapes import Json, Shape, Time

_RUNS_IN = "`chat`: its owner's, every 15 minutes at most. `own`: a chat of its own, every 5 at most."
_MISSED = "After Lookout was off: `run` once, late, or `skip`."


class PreviewSchedule(Input):
    schedule: Schedule
    after: Time | None = Field(None, ge=0, le=2e11, description="Now by default.")
    count: int = Field(5, ge=0, le=5000)
    runs_in: RunsIn | None = Field(None, description="Also refuse it if it fires too often for that chat.")


class SchedulePreview(Shape):
    words: str
    fires: list[Time]
    zone: str


class RoutineOwner(Input):
    agent: str | None = Field(None, description="The agent's name or id.")
    chat: str | None = Field(None, description="Instead of an agent: a chat that you started.")


class CreateRoutine(RoutineOwner):
    name: str = Field(description=f"At most {LONGEST_NAME} characters.")
    prompt: str
    schedule: Schedule
    check: CheckFirst | None = None
    paused: bool = False
    missed: Missed = Field("run", description=_MISSED)
    runs_in: RunsIn = Field("chat", description=_RUNS_IN)


class OneRoutine(RoutineOwner):
    routine: str = Field(description="Its id, or its name.")


class Passage(Shape):
    model_config = ConfigDict(extra="forbid")

    old: str = Field(min_length=1)
    new: str


class ConfigureRoutine(OneRoutine):
    name: str | None = None
    prompt: str | None = None
    edit: Passage | None = Field(
        None, description="Replace one passage of the prompt, which must occur once."
    )
    schedule: Schedule | None = None
    check: CheckFirst | None = Field(None, description="Null takes it off.")
    paused: bool | None = None
    missed: Missed | None = Field(None, description=_MISSED)
    runs_in: RunsIn | None = Field(None, description=_RUNS_IN)


class RoutineList(Shape):
    routines: list[RoutineRow]
    unlisted: list[str] = Field(default_factory=list, description="The machines that didn't answer.")


class TryCheck(RoutineOwner):
    check: CheckFirst
    input: str = Field("", max_length=LARGEST_BODY, description="A sample event, for its input.")


class TriedCheck(Finding):
    passes: bool = Field(description="Whether the prompt would run. For `changes`: the first time.")


class RoutineOperations:
    def __init__(
        self,
        clock: Clock,
        chats: Chats,
        log: Log,
        roster: Roster,
        book: Book,
        venues: Venues,
        checks: Checks,
        secrets: Secrets,
        firing: Firing,
        editing: Editing,
        views: RoutineViews,
    ) -> None:
        self._clock = clock
        self._chats = chats
        self._log = log
        self._roster = roster
        self._book = book
        self._venues = venues
        self._checks = checks
        self._secrets = secrets
        self._firing = firing
        self._editing = editing
        self._views = views

    @operation(ANYONE, reads=True)
    def preview_schedule(self, caller: Caller, given: PreviewSchedule) -> SchedulePreview:
        """A schedule in words, with its next times. Nothing is saved."""
        after = self._clock.now() if given.after is None else given.after
        table = self._editing.timetable(given.schedule, after)
        if given.runs_in:
            keep_to_floor(table, given.runs_in)
        return SchedulePreview(words=table.words(), fires=table.upcoming(after, given.count), zone=table.zone)

    @operation(ANYONE, target="agent", reads=True)
    def routines(self, caller: Caller, given: RoutineOwner) -> RoutineList:
        """The routines of an agent or a chat, oldest first; with neither, those of every machine. A model sees its
        own."""
        return RoutineList(routines=[self._views.row(caller, each) for each in self._among(caller, given)])

    @operation(ANYONE, target="agent", reads=True)
    def routine(self, caller: Caller, given: OneRoutine) -> RoutineDetail:
        """One routine, with what became of each of its latest times."""
        return self._views.detail(caller, self._named(caller, given))

    @operation(ANYONE, target="agent", receipt=False)
    async def create_routine(self, caller: Caller, given: CreateRoutine) -> Commit[RoutineRow]:
        """Set up a prompt that runs on a schedule, or when a webhook arrives. A model can set up its own, but only
        the user a webhook; its secret is in this answer and never shown again."""
        await self._unlock_for(given.schedule)

        def commit() -> RoutineRow:
            owner = self._owner(caller, given)
            request = given.request_id and f"{caller.kind} {caller.chat or caller.name} {given.request_id}"
            if made := next(
                (each for each in self._among(caller, given) if request and each.request == request), None
            ):
                return self._views.row(caller, made)
            routine = Routine(
                routine=new_id(),
                agent=owner.agent,
                chat=None if owner.agent else owner.chat,
                timetable=self._editing.timetable(given.schedule),
                check_first=given.check,
                request=request,
                created=self._clock.now(),
                **given.named("name", "prompt", "paused", "missed", "runs_in"),
            )
            return self._save(caller, None, routine)

        return commit

    @operation(ANYONE, target="agent", receipt=False)
    async def configure_routine(self, caller: Caller, given: ConfigureRoutine) -> Commit[RoutineRow]:
        """Change, pause or resume a routine. Times that pass while it is paused are not made up."""
        await self._unlock_for(given.schedule)

        def commit() -> RoutineRow:
            self._firing.catch_up(self._named(caller, given))
            before = self._named(caller, given)
            named = given.named("name", "prompt", "paused", "missed", "runs_in")
            changes: Json = {name: value for name, value in named.items() if value is not None}
            if given.edit:
                changes["prompt"] = _edited(changes.get("prompt", before.prompt), given.edit)
            if given.named("check"):
                changes["check_first"] = given.check
            if given.schedule and given.schedule != before.timetable.schedule:
                changes["timetable"] = self._editing.timetable(_in_its_zone(given.schedule, before))
            return self._save(caller, before, before.model_copy(update=changes))

        return commit

    @operation(ANYONE, target="agent")
    def delete_routine(self, caller: Caller, given: OneRoutine) -> Done:
        """Delete a routine and its record. Its own chat, if it has one, is archived."""
        routine = self._named(caller, given)
        self._editing.allow(caller, routine)
        self._announce(caller, routine, "Deleted")
        self._editing.delete(routine)
        return Done()

    @operation(YOU_AND_APPS, target="agent")
    def run_routine(self, caller: Caller, given: OneRoutine) -> Run:
        """Run a routine now, even a paused one: its check, and then its prompt whatever the check said."""
        return public(self._firing.run_now(self._named(caller, given)))

    @operation(YOU_AND_APPS, target="agent", receipt=False)
    async def test_check(self, caller: Caller, given: TryCheck) -> TriedCheck:
        """Run a check as a routine would, and say what it found. Nothing is saved, and no prompt runs."""
        found = await self._checks.run(
            self._owner(caller, given), given.check, given.input.encode(errors="replace")
        )
        return TriedCheck(**dict(found), passes=found.meets(given.check.when, None))

    @operation(ONLY_YOU, target="agent", receipt=False)
    async def new_webhook_secret(self, caller: Caller, given: OneRoutine) -> Commit[RoutineRow]:
        """Make another secret for a webhook routine. The one that it replaces keeps working for a day."""
        await self._secrets.unlock()

        def commit() -> RoutineRow:
            routine = self._named(caller, given)
            if not has_secret(routine):
                next = "Only a webhook routine without a sender's key has one."
                raise Refusal("no_secret", f"{routine.name} has no secret.", next)
            return self._views.row(caller, routine, self._secrets.renew(routine))

        return commit

    async def _unlock_for(self, schedule: Schedule | None) -> None:
        if schedule and schedule.webhook:
            await self._secrets.unlock()

    def _save(self, caller: Caller, before: Routine | None, routine: Routine) -> RoutineRow:
        if not before or (before.prompt, before.check_first) != (routine.prompt, routine.check_first):
            routine.labels = sorted(self._log.labels_of(caller).union(routine.labels) - {UNTRUSTED})
        routine, secret = self._editing.save(caller, before, routine)
        if before is None:
            self._announce(caller, routine, "Added")
        elif before.model_copy(update={"paused": routine.paused}) != routine:
            self._announce(caller, routine, "Changed")
        elif before.paused != routine.paused:
            self._announce(caller, routine, "Paused" if routine.paused else "Resumed")
        return self._views.row(caller, routine, secret)

    def _announce(self, caller: Caller, routine: Routine, verb: str) -> None:
        """A row in the owner's chat. A model that made the change knows of it; otherwise it can list them."""
        home = self._venues.home(routine)
        data = routine.tag | {"verb": verb, "by": caller.name if caller.chat != home.chat else None}
        row = NoticeEntry(topic=briefing.CHANGED, title=f"{verb} routine {routine.name}", data=data)
        self._log.append(home.chat, home.turn, row)
        self._chats.changed(home.chat)  # Its own chat is listed under the agent.

    def _owner(self, caller: Caller, given: RoutineOwner) -> Chat:
        """The owner's chat: an agent's, when the chat that is named is any of that agent's."""
        named = self._roster.get(given.agent).chat if given.agent else given.chat or caller.chat
        if not named or (given.agent and given.chat):
            raise Refusal(
                "invalid_input", "A routine belongs to one agent or one chat.", "Give `agent`, or `chat`."
            )
        chat = self._chats.get(named)
        if not has_routines(chat):
            raise Refusal(
                "not_allowed", "Only an agent, or a chat that the user started, has routines.", "Pick one."
            )
        return chat

    def _among(self, caller: Caller, given: RoutineOwner) -> list[Routine]:
        if not (caller.is_model or given.agent or given.chat):
            return self._book.where("1")
        chat = self._owner(caller, given)
        self._check_sight(caller, chat.agent or chat.chat)
        return self._book.of_owner(chat.agent or chat.chat)

    def _named(self, caller: Caller, given: OneRoutine) -> Routine:
        routine = self._book.find(given.routine) or self._book.named(
            given.routine, self._among(caller, given)
        )
        self._check_sight(caller, routine.agent or routine.chat)
        return routine

    def _check_sight(self, caller: Caller, owner: str | None) -> None:
        if caller.is_model and owner != (caller.agent or caller.chat):
            raise Refusal(
                "not_allowed", "A model sees only its own routines.", "Ask their owner, or the user."
            )


def _in_its_zone(schedule: Schedule, routine: Routine) -> Schedule:
    """A new time for a routine is on the clocks that it was made by, unless it names others."""
    return schedule.model_copy(update={"zone": schedule.zone or routine.timetable.zone})


def _edited(prompt: str, edit: Passage) -> str:
    if (found := prompt.count(edit.old)) != 1:
        cause = f"occurs {found} times in" if found else "is not in"
        next = (
            "Give more of the text around it." if found else f"Copy it exactly. The prompt reads:\n{prompt}"
        )
        raise Refusal("no_match", f"That passage {cause} the prompt, so nothing was changed.", next)
    return prompt.replace(edit.old, edit.new)
