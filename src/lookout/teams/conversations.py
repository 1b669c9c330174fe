"""A conversation is every message that one cause leads to, over any number of agents. This keeps its
count, and holds one that runs away."""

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


class Conversation(Shape):
    conversation: str
    standing: Literal["open", "held", "stopped"] = "open"
    why: str | None = None
    messages: int = 0
    pair: str = ""
    volleys: int = 0
    updated: Time = 0


class Conversations:
    def __init__(self, db: Database, events: Events, clock: Clock) -> None:
        self._db = db
        self._events = events
        self._clock = clock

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
        return [Conversation(**row) for row in self._db.all(sql)]

    def change(self, conversation: Conversation, **changes: object) -> Conversation:
        conversation = conversation.model_copy(update={**changes, "updated": self._clock.now()})
        self._db.insert("conversations", dict(conversation), replace=True)
        self._events.changed("team")
        return conversation

    def count(self, id: str, sender: str, recipient: str) -> str | None:
        """Count one message. If that makes the conversation held, says why."""
        now = self.find(id) or Conversation(conversation=id)
        back = now.pair == f"{recipient} {sender}"
        volleys = now.volleys + 1 if back else now.volleys if now.pair == f"{sender} {recipient}" else 1
        now = self.change(now, messages=now.messages + 1, pair=f"{sender} {recipient}", volleys=volleys)
        if now.standing != "open" or (now.messages <= MOST_MESSAGES and volleys <= MOST_VOLLEYS):
            return None
        why = (
            f"More than {MOST_MESSAGES} messages have passed between agents since you last wrote."
            if now.messages > MOST_MESSAGES
            else "They keep messaging back and forth, with no other work."
        )
        self.change(now, standing="held", why=why)
        return why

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
