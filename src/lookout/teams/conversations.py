"""A conversation is every message that one cause leads to, over any number of agents. This keeps its
count, and holds one that runs away."""

from collections.abc import Callable
from typing import Literal

from lookout.chats.inbox import Envelope
from lookout.chats.records import Chat, Halt, Problem, Turn
from lookout.chats.seams import Hold, Pending, Proceed
from lookout.chats.tool import Outcome
from lookout.store.database import Database
from lookout.store.events import Events
from lookout.system.clock import Clock
from lookout.system.errors import Refusal
from lookout.system.shapes import Shape, Time

MOST_MESSAGES = 10
MOST_VOLLEYS = 6
_ONLY_TALK = {"Steer", "Sessions", "Todo"}
_STOPPED = Problem(
    code="conversation_stopped",
    message="Its conversation was stopped.",
    next="Resume that in Agent activity, and this turn goes on.",
)


Standing = Literal["open", "held", "stopped"]
Ruling = Literal["hold", "stop", "resume", "dismiss"]
_AFTER: dict[Ruling, Standing] = {"hold": "held", "stop": "stopped", "resume": "open", "dismiss": "open"}
_FIRMNESS = ("open", "held", "stopped")


class Conversation(Shape):
    conversation: str
    standing: Standing = "open"
    why: str | None = None
    messages: int = 0
    pair: str = ""
    volleys: int = 0
    version: int = 0
    updated: Time = 0


class Conversations:
    def __init__(self, db: Database, events: Events, clock: Clock) -> None:
        self._db = db
        self._events = events
        self._clock = clock
        self.on_ruled: list[Callable[[Conversation, Ruling], None]] = []
        """For the rulings that are made on this machine."""

    def find(self, id: str) -> Conversation | None:
        row = self._db.one("SELECT * FROM conversations WHERE conversation = ?", id)
        return Conversation(**row) if row else None

    def get(self, id: str) -> Conversation:
        rows = self._db.all(
            "SELECT * FROM conversations WHERE conversation BETWEEN ?1 AND ?1 || '~' LIMIT 2", id
        )
        if len(rows) != 1 or len(id) < 4:
            raise Refusal(
                "unknown_conversation",
                f"There is no conversation {id[:100]!r}.",
                "`agent_activity` lists them.",
            )
        return Conversation(**rows[0])

    def since(self, moment: float, limit: int) -> list[Conversation]:
        """A held one is listed however old it is: it still needs the user."""
        sql = "SELECT * FROM conversations WHERE updated >= ? OR standing = 'held' ORDER BY updated DESC LIMIT ?"
        return [Conversation(**row) for row in self._db.all(sql, moment, limit)]

    def held(self) -> list[Conversation]:
        sql = "SELECT * FROM conversations WHERE standing != 'open' AND standing = 'held'"
        return [Conversation(**row) for row in self._db.kept.all(sql)]

    def change(self, conversation: Conversation, **changes: object) -> Conversation:
        conversation = conversation.model_copy(update={**changes, "updated": self._clock.now()})
        self._db.insert("conversations", dict(conversation), replace=True)
        self._events.changed("team")
        return conversation

    def rule(self, before: Conversation, ruling: Ruling, why: str | None = None) -> Conversation:
        conversation = self._ruled(before, ruling, why, before.version + 1)
        for listener in self.on_ruled:
            listener(conversation, ruling)
        return conversation

    def adopt(self, before: Conversation, ruling: Ruling, why: str | None, version: int) -> bool:
        """Take another machine's ruling, unless a later one is known. Of two made at once, the firmer holds."""
        if (version, _FIRMNESS.index(_AFTER[ruling])) <= (before.version, _FIRMNESS.index(before.standing)):
            return False
        self._ruled(before, ruling, why, version)
        return True

    def _ruled(self, before: Conversation, ruling: Ruling, why: str | None, version: int) -> Conversation:
        afresh = {"messages": 0, "volleys": 0} if ruling == "resume" else {}
        return self.change(before, standing=_AFTER[ruling], why=why, version=version, **afresh)

    def count(self, id: str, sender: str, recipient: str, volleys: int | None = None) -> Conversation:
        """Count one message. Only the machine that sent it knows of work between volleys, and so gives those."""
        now = self.find(id) or Conversation(conversation=id)
        back = now.pair == f"{recipient} {sender}"
        if volleys is None:
            volleys = now.volleys + 1 if back else now.volleys if now.pair == f"{sender} {recipient}" else 1
        return self.change(now, messages=now.messages + 1, pair=f"{sender} {recipient}", volleys=volleys)

    def hold_if_due(self, now: Conversation) -> Conversation | None:
        if now.standing != "open" or (now.messages <= MOST_MESSAGES and now.volleys <= MOST_VOLLEYS):
            return None
        why = (
            f"More than {MOST_MESSAGES} messages have passed between agents since you last wrote."
            if now.messages > MOST_MESSAGES
            else "They keep messaging back and forth, with no other work."
        )
        return self.rule(now, "hold", why)

    def admit(self, chat: Chat, envelope: Envelope) -> Hold | Refusal | None:
        conversation = None if envelope.sender.is_person else self.find(envelope.cause.conversation)
        if conversation and conversation.standing == "stopped":
            return Refusal(
                "conversation_stopped", "The user stopped this conversation.", "Send nothing more in it."
            )
        return Hold("held") if conversation and conversation.standing == "held" and envelope.note else None

    async def prepare(self, chat: Chat, turn: Turn) -> None:
        """Catches a turn that was at rest when its conversation was stopped, and that Resume or midnight brings back."""
        conversation = None if turn.sender.is_person else self.find(turn.cause.conversation)
        if conversation and conversation.standing == "stopped":
            raise Halt("stopped", _STOPPED)

    async def around_tool(self, pending: Pending, proceed: Proceed) -> Outcome:
        if pending.tool.name not in _ONLY_TALK and pending.use.cause.payer:
            sql = "UPDATE conversations SET volleys = 0 WHERE conversation = ? AND volleys"
            self._db.run(sql, pending.use.cause.conversation)
        return await proceed()
