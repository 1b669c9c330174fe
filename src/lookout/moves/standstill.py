"""A moving agent starts nothing and can't be changed, and neither can a read-only copy.

While it is `finishing`, the turns that are open go on, with their subagents. From then on nothing runs at all.
"""

from collections.abc import Callable, Iterator

from lookout.agents.roster import Agent, Roster
from lookout.agents.rows import Moving, Standing
from lookout.chats.directory import Chats
from lookout.chats.inbox import Envelope
from lookout.chats.records import Chat, Halt, Problem, Turn
from lookout.chats.seams import Hold
from lookout.chats.turns import RESUME, Turns
from lookout.chats.views import ChatRow
from lookout.moves.records import Departure, Moves
from lookout.operations.caller import Caller
from lookout.operations.definition import Input, Operation
from lookout.plane.link import Link
from lookout.store.database import Database
from lookout.store.events import CHANGES, Events
from lookout.store.timers import Timers
from lookout.system.clock import Clock
from lookout.system.errors import Refusal
from lookout.system.shapes import Json

_HARMLESS = {"mark_read", "mark_agent_read", "save_draft", "reveal", "close_terminal", "export_agent"}
_TO_FINISH = {"answer", "stop", "cancel_task", "unqueue", "pause"}
_MESSAGES = {"message", "steer"}
_OWNERS = {
    "chat": "SELECT agent FROM chats WHERE chat >= ?1 AND chat < ?1 || '~' AND length(?1) >= 4 LIMIT 1",
    "routine": "SELECT agent FROM routines WHERE routine = ?",
    "login": "SELECT agent FROM logins WHERE login = ?",
}
_OWNER_OF_NAMED_ROUTINE = (
    "SELECT agent FROM routines LEFT JOIN agents USING (agent)"
    " WHERE routines.name = ? COLLATE NOCASE ORDER BY agents.archived LIMIT 1"
)
_MOVING = Problem(code="moving", message="Paused while the agent moves.", next="It goes on by itself.")


class Standstill:
    def __init__(
        self,
        db: Database,
        events: Events,
        clock: Clock,
        timers: Timers,
        link: Link,
        chats: Chats,
        turns: Turns,
        roster: Roster,
        moves: Moves,
    ) -> None:
        self._db = db
        self._events = events
        self._clock = clock
        self._timers = timers
        self._link = link
        self._chats = chats
        self._turns = turns
        self._roster = roster
        self._moves = moves
        self.on_released: list[Callable[[str], None]] = []
        """In the transaction from which an agent may work here: it has landed, or its move is off."""

    def applies(self, agent: str | None) -> bool:
        return bool(agent and (self._moves.going(agent) or self._moves.runs_on(agent)))

    def is_frozen(self, agent: str | None) -> bool:
        departure = self._moves.going(agent) if agent else None
        return bool(departure and departure.phase != "finishing")

    def admit(self, chat: Chat, envelope: Envelope) -> Hold | None:
        if not self.applies(chat.agent):
            return None
        helps = chat.parent and not self.is_frozen(chat.agent) and self._chats.open_turn(chat.parent)
        return None if helps else Hold()

    async def prepare(self, chat: Chat, turn: Turn) -> None:
        """Catches a waiting turn that something woke. Its timer is due at once, and held like the others."""
        if chat.agent and turn.resumes:  # While Lookout was off, another machine may have imported the agent.
            await self._link.connection.until(lambda: self._link.caught_up)
        if self.is_frozen(chat.agent):
            raise Halt("running", _MOVING, until=self._clock.now())

    def holds_timer(self, kind: str, agent: str | None, chat: str | None) -> bool:
        if not self._moves.any:
            return False
        agent = agent or (chat and self._db.value("SELECT agent FROM chats WHERE chat = ?", chat))
        return self.applies(agent) and (kind != RESUME or self.is_frozen(agent))

    async def at_rest(self, agent: str) -> None:
        """A turn that waits for a time or for its plan is at rest: it travels, and goes on there."""
        busy = (
            "SELECT 1 FROM chats JOIN turns USING (chat)"
            " WHERE agent = ?1 AND ended IS NULL AND turns.state != 'parked' AND until IS NULL"
            " UNION ALL SELECT 1 FROM routine_runs WHERE agent = ?1 AND state = 'checking' LIMIT 1"
        )
        while self._db.one(busy, agent):
            with self._events.subscribe(CHANGES) as changes:
                try:
                    await changes.batch()
                except Refusal:  # More changes came at once than are kept.
                    continue

    def release(self, agent: str) -> None:
        self._timers.review()
        for listener in self.on_released:
            listener(agent)
        for chat in self._chats.where("agent = ?", agent):
            self._chats.changed(chat.chat)
            self._turns.advance(chat.chat)

    def guard(self, operation: Operation, caller: Caller, given: Input) -> None:
        name = operation.name
        for agent in self._concerned(caller, given) if self._moves.any and name not in _HARMLESS else ():
            if (runs_on := self._moves.runs_on(agent.agent)) and name != "delete_agent":
                raise Refusal(
                    "read_only_copy",
                    f"{agent.name} is a read-only copy: the agent was imported on {runs_on}.",
                    "Use the agent there. You can read this copy, export it or delete it.",
                )
            if (departure := self._moves.going(agent.agent)) and not _lets(departure, name, caller):
                raise Refusal(
                    "agent_moving",
                    f"{agent.name} is moving to {departure.target_name}.",
                    "Wait until it has landed, or cancel the move.",
                )

    def describe(self, agent: Agent) -> Json:
        if departure := self._moves.going(agent.agent):
            fields = {"phase": departure.phase, "percent": self._moves.percent(agent.agent)}
            return {"move": Moving.model_validate({"to": departure.target_name, **fields})}
        return {"runs_on": self._moves.runs_on(agent.agent)}

    def standing(self, agent: Agent, chat: ChatRow) -> Standing | None:
        if runs_on := self._moves.runs_on(agent.agent):
            return Standing(f"Read-only copy. It runs on {runs_on}", "asleep")
        if not (departure := self._moves.going(agent.agent)):
            return None
        if departure.phase == "cancelling":
            return Standing("Cancelling its move", "busy")
        how_far = f"{self._moves.percent(agent.agent)}%"
        how_far = "finishing its turn" if departure.phase == "finishing" else how_far
        return Standing(f"Moving to {departure.target_name} · {how_far}", "busy")

    def _concerned(self, caller: Caller, given: Input) -> Iterator[Agent]:
        named = {field: getattr(given, field, None) for field in ("agent", *_OWNERS)}
        if named["routine"] and not (caller.is_model or named["agent"] or named["chat"]):
            named["agent"] = self._db.value(_OWNER_OF_NAMED_ROUTINE, named["routine"])
        for field, value in (
            *named.items(),
            *(("chat", each) for each in getattr(given, "chats", None) or ()),
        ):
            if isinstance(value, str):
                id = self._db.value(_OWNERS[field], value) if field in _OWNERS else value
                if id and (agent := self._roster.find(id)):
                    yield agent


def _lets(departure: Departure, operation: str, caller: Caller) -> bool:
    if departure.phase == "finishing" and (caller.is_model or operation in _TO_FINISH):
        return True
    return operation == "cancel_move" or (caller.is_model and operation in _MESSAGES)
