"""Making, changing and deleting a routine: every rule about what one may be, and who may make it so."""

from collections.abc import Callable

from lookout.agents.names import key_of, one_line
from lookout.chats.directory import Chats
from lookout.chats.records import Chat
from lookout.operations.caller import Caller
from lookout.projects.projects import Mode
from lookout.routines.book import RETRY, Book
from lookout.routines.firing import ROUTINE_PAUSED, Firing
from lookout.routines.history import History
from lookout.routines.records import Routine
from lookout.routines.schedule import Schedule, Timetable, WebhookSchedule
from lookout.routines.signatures import checked_public_key
from lookout.routines.venues import Venues
from lookout.routines.webhooks import Secrets
from lookout.store.settings import Settings
from lookout.store.zone import user_zone
from lookout.system.clock import Clock
from lookout.system.errors import Refusal
from lookout.system.redactor import Redactor

LONGEST_NAME, LONGEST_PROMPT = 60, 20_000
MOST_PER_AGENT, MOST_PER_CHAT = 50, 5
FLOORS = {"chat": 15, "own": 5}


def has_routines(chat: Chat) -> bool:
    """A chat that a model started has none: it would outlive that model's limits and its lock."""
    return not chat.parent and (chat.agent is not None or chat.started_by.is_person)


def keep_to_floor(timetable: Timetable, runs_in: str, *, of_agent: bool = True) -> None:
    elsewhere = f", or run it in its own chat, where {FLOORS['own']} is allowed" * (
        of_agent and runs_in == "chat"
    )
    timetable.keep_to(FLOORS[runs_in], f"Space its times out{elsewhere}.")


class Editing:
    def __init__(
        self,
        settings: Settings,
        clock: Clock,
        redactor: Redactor,
        chats: Chats,
        book: Book,
        history: History,
        venues: Venues,
        secrets: Secrets,
        firing: Firing,
        is_locked: Callable[[str], bool],
    ) -> None:
        self._settings = settings
        self._clock = clock
        self._redactor = redactor
        self._chats = chats
        self._book = book
        self._history = history
        self._venues = venues
        self._secrets = secrets
        self._firing = firing
        self._is_locked = is_locked

    def timetable(self, asked: Schedule, now: float | None = None) -> Timetable:
        if asked.webhook and asked.webhook.public_key is not None:
            asked = Schedule(webhook=WebhookSchedule(public_key=checked_public_key(asked.webhook.public_key)))
        return Timetable.of(asked, user_zone(self._settings), self._clock.now() if now is None else now)

    def save(self, caller: Caller, before: Routine | None, routine: Routine) -> tuple[Routine, str | None]:
        """Store `routine` in place of `before`. Also gives its webhook's secret, if this made one."""
        mode = self.allow(caller, before or routine)
        self.allow(caller, routine)
        routine = self._tidied(routine)
        self._check(routine)
        if not before or before.check_first != routine.check_first:
            fresh = {"check_mode": mode, "printed": None, "digest": None, "breaks": 0, "broken": None}
            routine = routine.model_copy(update=fresh)
        if not before or before.timetable != routine.timetable:
            routine.next = routine.timetable.next(self._clock.now())
        if before is None:
            self._make_room(routine)
            self._book.add(routine)
        else:
            self._book.change(before, **{name: now for name, now in routine if getattr(before, name) != now})
            self._follow_through(before, routine)
        if routine.runs_in == "own":
            self._venues.chat_for(routine)
        secret = None
        if not has_secret(routine):
            self._secrets.forget(routine)
        elif not (before and has_secret(before)):
            secret = self._secrets.renew(routine)
        return self._book.get(routine.routine), secret

    def delete(self, routine: Routine) -> None:
        """A turn that it has begun goes on. Its own chat is archived, with its history."""
        if (run := self._history.open(routine)) and run.state == "waiting":
            self._firing.withdraw(run)
        self._put_away(routine)
        self._secrets.forget(routine)
        self._book.delete(routine)

    def allow(self, caller: Caller, routine: Routine) -> Mode | None:
        """Refuse a caller who may not change this routine. Gives the mode that a model acts in."""
        if routine.is_webhook and caller.kind != "user":
            raise Refusal(
                "not_allowed", "Only the user can set up or change a webhook routine.", "Ask them to."
            )
        if not caller.is_model:
            return None
        chat = self._chats.find(caller.chat or "")
        if not chat or not has_routines(chat) or (chat.agent or chat.chat) != (routine.agent or routine.chat):
            raise Refusal(
                "not_allowed", "A model can change only its own routines.", "Ask the user to do it."
            )
        if routine.agent and self._is_locked(routine.agent):
            raise Refusal("agent_locked", "Only the user edits this agent's routines.", "Ask them to.")
        if chat.mode == "plan":
            raise Refusal("plan_mode", "A chat in plan mode can't change routines.", "Reply with a plan.")
        return chat.mode

    def _tidied(self, routine: Routine) -> Routine:
        name = self._redactor.text(one_line(routine.name, "name", LONGEST_NAME))
        prompt, check = self._redactor.text(routine.prompt).strip(), routine.check_first
        if not name or not prompt or (check and not check.command.strip()):
            empty = "name" if not name else "prompt" if not prompt else "check"
            raise Refusal("invalid_input", f"A routine's {empty} can't be empty.", "Write it in.")
        if len(prompt) > LONGEST_PROMPT:
            next = "Put the rest in a file, and name the file in the prompt."
            raise Refusal("prompt_too_long", f"A prompt is at most {LONGEST_PROMPT:,} characters.", next)
        if check and self._redactor.text(check.command) != check.command:
            next = "Add it under the agent's Secrets, and use its variable."
            raise Refusal("secret_in_check", "That check has a secret written out in it.", next)
        return routine.model_copy(update={"name": name, "prompt": prompt})

    def _check(self, routine: Routine) -> None:
        if routine.chat and (routine.runs_in == "own" or routine.is_webhook):
            what = "a webhook" if routine.is_webhook else "a chat of its own"
            raise Refusal(
                "invalid_input", f"Only an agent's routine can have {what}.", "Give it to an agent."
            )
        keep_to_floor(routine.timetable, routine.runs_in, of_agent=routine.agent is not None)
        for other in self._book.of_owner(routine.agent or routine.chat or ""):
            if other.routine != routine.routine and key_of(other.name) == key_of(routine.name):
                if not self._is_over(other):
                    next = "Change that one, or pick another name."
                    raise Refusal("name_taken", f"There is already a routine called {other.name}.", next)
                self.delete(other)

    def _make_room(self, routine: Routine) -> None:
        """Reminders that are over don't count against the limit: the oldest makes way."""
        most, owner = (MOST_PER_AGENT, "An agent") if routine.agent else (MOST_PER_CHAT, "A chat")
        others = self._book.of_owner(routine.agent or routine.chat or "")
        if len(others) >= most:
            if (over := next(filter(self._is_over, others), None)) is None:
                raise Refusal(
                    "too_many_routines", f"{owner} has at most {most} routines.", "Delete one first."
                )
            self.delete(over)

    def _is_over(self, routine: Routine) -> bool:
        pending = routine.next or self._history.open(routine) or self._book.wakes_at(routine, RETRY)
        return routine.timetable.is_once and not pending

    def _follow_through(self, before: Routine, routine: Routine) -> None:
        if before.runs_in == "own" and routine.runs_in != "own":
            self._put_away(routine)
        if routine.paused and not before.paused:
            self._book.wake(routine, RETRY, None)
            run = self._history.open(routine)
            if run and run.state == "waiting" and run.origin != "hand":
                self._firing.withdraw(run)
                self._firing.skip(routine, run, ROUTINE_PAUSED)
        if before.is_webhook:
            self._firing.take_events(routine)

    def _put_away(self, routine: Routine) -> None:
        if own := self._venues.own_chat(routine):
            self._chats.change(own.chat, archived=True)


def has_secret(routine: Routine) -> bool:
    webhook = routine.timetable.schedule.webhook
    return webhook is not None and webhook.public_key is None
