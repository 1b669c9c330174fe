"""The life of a turn. Each method here is one transaction: a change and all that it sets off."""

import logging
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Literal

from lookout.chats.cause import Cause, Sender
from lookout.chats.delivery import Delivery
from lookout.chats.directory import Chats
from lookout.chats.entries import (
    EndedEntry,
    Entry,
    NoticeEntry,
    PauseEntry,
    ReplyEntry,
    interruption,
    unanswered,
)
from lookout.chats.inbox import Envelope, Inbox, Timing, choose
from lookout.chats.log import Log
from lookout.chats.records import Chat, Ending, Going, Problem, State, Turn
from lookout.chats.seams import Hold, Seams
from lookout.operations.caller import Caller
from lookout.store.database import Database
from lookout.store.timers import Timers
from lookout.system.clock import Clock
from lookout.system.errors import Refusal
from lookout.system.ids import new_id
from lookout.system.redactor import Redactor

logger = logging.getLogger(__name__)

Delivered = Literal["started", "next_step", "next_turn", "waiting"]
RESUME = "resume"


class Turns:
    def __init__(
        self,
        db: Database,
        clock: Clock,
        timers: Timers,
        redactor: Redactor,
        chats: Chats,
        log: Log,
        inbox: Inbox,
        seams: Seams,
    ) -> None:
        self._db = db
        self._clock = clock
        self._timers = timers
        self._redactor = redactor
        self._chats = chats
        self._log = log
        self._inbox = inbox
        self._seams = seams
        self._delivery = Delivery(chats, log, inbox, clock, seams)
        self._gathering: set[str] = set()
        self.on_runnable: list[Callable[[str], None]] = []
        timers.on(RESUME, self.resume)

    def cause_for(self, caller: Caller, chat: Chat) -> Cause:
        """A model passes on the cause of its own turn; a person begins a new one."""
        cause = self._chats.cause_of(caller) or Cause(origin=caller.kind)
        return cause.model_copy(update={"payer": chat.agent or chat.payer or cause.payer})

    def send(self, envelope: Envelope) -> Delivered:
        """Drop an envelope in its chat's inbox, and start a turn if it can have one now."""
        with self._db.transaction():
            chat = self._chats.get(envelope.chat)
            for screen in self._seams.screen:
                envelope = screen(chat, envelope)
            verdict = self._verdict(chat, envelope) if envelope.wakes else None
            if isinstance(verdict, Refusal):
                raise verdict
            envelope.text = self._redactor.text(envelope.text)
            if envelope.notice:
                envelope.notice = NoticeEntry(**self._redactor.json(envelope.notice.model_dump()))
            if not self._inbox.add(envelope):
                return "waiting"
            self._log.mark(chat.chat, envelope.carried)
            if not envelope.wakes:
                return "waiting"
            awake = {} if envelope.notice else {"archived": False}
            self._chats.change(chat.chat, updated=self._clock.now(), **awake)
            turn = self._chats.open_turn(chat.chat)
            if turn is None:
                return "started" if envelope.id in self.advance(chat.chat, arrival=True) else "waiting"
            if verdict:
                return "waiting"
            return "next_step" if envelope.timing == "step" and turn.state != "parked" else "next_turn"

    def tell(
        self, chat: Chat, notice: NoticeEntry, timing: Timing = "aside", cause: Cause | None = None
    ) -> None:
        """Send a notice from Lookout. By default it wakes nothing, and is read at the next step."""
        cause = cause or Cause(origin="lookout", payer=chat.agent or chat.payer)
        self.send(Envelope(chat=chat.chat, cause=cause, timing=timing, notice=notice))

    def tell_if_able(
        self,
        chat: Chat,
        notice: NoticeEntry,
        timing: Timing,
        cause: Cause | None = None,
        id: str | None = None,
    ) -> None:
        """Wake a chat with a notice. One that takes no work now, or is archived, hears whenever it next runs."""
        cause = cause or Cause(origin="lookout", payer=chat.agent or chat.payer)
        envelope = Envelope(id=id or new_id(), chat=chat.chat, cause=cause, timing=timing, notice=notice)
        if chat.archived or isinstance(self._verdict(chat, envelope), Refusal):
            envelope.timing = "aside"
        self.send(envelope)

    @contextmanager
    def together(self, id: str) -> Iterator[None]:
        """What is sent to a chat within this starts one turn, rather than the first of it one."""
        self._gathering.add(id)
        try:
            yield
        finally:
            self._gathering.discard(id)
        self.advance(id)

    def advance(self, id: str, *, arrival: bool = False) -> list[str]:
        """Start a turn if the chat is idle and something may run. Returns the ids of what it took."""
        with self._db.transaction():
            chat, last = self._chats.find(id), self._chats.turn(id)
            if chat is None or id in self._gathering or (last and last.ended is None):
                return []
            taken = self.due(chat, last)
            if not taken:
                self._rest(chat, last, arrival)
                return []
            first = next(envelope for envelope in taken if envelope.wakes)
            turn = Turn(
                chat=id,
                number=chat.turn + 1,
                state="running",
                sender=first.sender,
                cause=first.cause,
                started=self._clock.now(),
            )
            self._db.insert("turns", dict(turn))
            self._chats.change(id, state="running", turn=turn.number, updated=turn.started)
            self.deliver(chat, turn, taken)
            self._announce(self._seams.started, turn)
            self._launch(id)
            return [envelope.id for envelope in taken]

    def due(self, chat: Chat, turn: Turn | None) -> list[Envelope]:
        return choose(self._inbox.waiting(chat.chat), turn, lambda each: not self._verdict(chat, each))

    def deliver(self, chat: Chat, turn: Turn, envelopes: list[Envelope]) -> list[Entry]:
        with self._db.transaction():
            return self._delivery.deliver(chat, turn.number, envelopes)

    def set_state(self, turn: Turn, state: Going, **changes: object) -> None:
        with self._db.transaction():
            turn = self._chats.change_turn(turn, state=state, **changes)
            self._chats.change(turn.chat, state=state)
            if state != "running" or turn.until:
                self._announce(self._seams.waiting, turn)

    def pause(self, turn: Turn, state: Going, problem: Problem, until: float | None) -> None:
        """Set a turn aside. A run of the same failure stays one entry."""
        with self._db.transaction():
            last = self._log.before(turn.chat, None, 1)[0]
            if not (isinstance(last, PauseEntry) and last.problem.code == problem.code):
                self._log.append(turn.chat, turn.number, PauseEntry(problem=problem, until=until))
            if until is not None:
                self._timers.set(RESUME, turn.chat, until, chat=turn.chat)
            self.set_state(turn, state, problem=problem, until=until)

    def resume(self, id: str) -> None:
        """Let a turn that was set aside go on now."""
        with self._db.transaction():
            if turn := self._chats.open_turn(id):
                self._timers.cancel(RESUME, id)
                self.set_state(turn, "running", problem=None, until=None)
                self._launch(id)

    def reopen(self, turn: Turn) -> None:
        """Go on with a turn that ended short, from where it stopped."""
        with self._db.transaction():
            self._chats.change_turn(turn, ended=None, failures=0, resumes=0, result_error=None)
            self._chats.change(turn.chat, archived=False, updated=self._clock.now())
            if turn.state == "stopped" or (turn.problem and turn.problem.code == "refused"):  # It spoke last.
                text = (
                    "This turn ended early, and the user now wants it finished. Go on from where it stopped."
                )
                self._log.append(
                    turn.chat, turn.number, NoticeEntry(topic="retry", title="Continued", text=text)
                )
            for envelope in self._inbox.waiting(turn.chat):
                self._inbox.change(envelope, kept=False)
            self.resume(turn.chat)

    def close(
        self,
        turn: Turn,
        state: Ending,
        problem: Problem | None = None,
        *,
        by: Sender | None = None,
        printed: Mapping[str, str] | None = None,
    ) -> None:
        """End a turn. `printed` has the last output of the calls that it cuts off."""
        id, now = turn.chat, self._clock.now()
        with self._db.transaction():
            chat, recent = self._chats.get(id), self._log.since_last_reply(id)
            for call, started in unanswered(recent):
                self._log.append(
                    id, turn.number, interruption(call, started, (printed or {}).get(call.id, ""))
                )
            self._log.append(
                id, turn.number, EndedEntry(state=state, started=turn.started, problem=problem, by=by)
            )
            self._db.run("DELETE FROM questions WHERE chat = ?", id)
            self._timers.cancel(RESUME, id)
            said = recent[0] if recent and recent[0].turn == turn.number else None
            turn = self._chats.change_turn(
                turn,
                state=state,
                ended=now,
                problem=problem,
                until=None,
                reply=(said.text or None) if isinstance(said, ReplyEntry) else None,
                result_error="schema" if chat.answer_schema is not None and turn.result is None else None,
            )
            # An agent works quietly for anyone but the user.
            news = state != "stopped" and (turn.sender.is_person or not chat.agent)
            self._chats.change(id, state=state, updated=now, unread=chat.unread or news)
            if state == "stopped":
                self.keep_waiting(id)
            self._announce(self._seams.settled, turn)
            self.advance(id)

    def keep_waiting(self, id: str, *, everything: bool = False) -> None:
        """After a stop, what was meant for the stopped work is neither run nor lost."""
        for envelope in self._inbox.waiting(id):
            if not envelope.kept and (everything or envelope.sender.is_person or envelope.timing == "step"):
                self._inbox.change(envelope, kept=True)

    def _announce(self, listeners: list[Callable[[Chat, Turn], None]], turn: Turn) -> None:
        for listener in listeners:
            try:
                with self._db.transaction():
                    listener(self._chats.get(turn.chat), turn)
            except Exception:
                if not self._db.connection.in_transaction:
                    raise  # SQLite gave up the whole transaction.
                logger.exception("%s failed; the turn's own record stands", listener)

    def _verdict(self, chat: Chat, envelope: Envelope) -> Hold | Refusal | None:
        verdicts = [verdict for admit in self._seams.admit if (verdict := admit(chat, envelope))]
        return next((each for each in verdicts if isinstance(each, Refusal)), next(iter(verdicts), None))

    def _rest(self, chat: Chat, last: Turn | None, arrival: bool) -> None:
        """An idle chat is `queued` or `held` while something waits, else as its last turn left it. The end of
        the user's own turn with an agent is what they wait to hear, so only a later `arrival` shows a hold."""
        waiting = self._inbox.waiting(chat.chat)
        verdicts = [self._verdict(chat, each) for each in waiting if each.wakes]
        holds = [verdict.state if isinstance(verdict, Hold) else "held" for verdict in verdicts if verdict]
        if chat.agent and last and last.sender.is_person and chat.state == last.state and not arrival:
            holds = [each for each in holds if each != "held"]
        state: State = holds[0] if holds else last.state if last else "done"
        if state == "done" and any(each.kept and not each.notice for each in waiting):
            state = "stopped"  # It was stopped while it stood in line.
        if state != chat.state:
            self._chats.change(chat.chat, state=state)

    def _launch(self, id: str) -> None:
        def launch() -> None:
            if (turn := self._chats.turn(id)) and turn.state == "parked":
                return  # Set aside by the very transaction that began it.
            for listener in self.on_runnable:
                listener(id)

        self._db.after_commit(launch)
