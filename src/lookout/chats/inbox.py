"""Whatever wakes a chat, or has to be told to it, is an envelope in its inbox."""

from collections.abc import Callable
from typing import Literal

from pydantic import Field

from lookout.chats.cause import LOOKOUT, Cause, Sender
from lookout.chats.entries import Attachment, NoticeEntry
from lookout.chats.records import Turn
from lookout.store.database import Database
from lookout.system.ids import new_id
from lookout.system.shapes import Json, Shape

Timing = Literal["step", "turn", "aside"]


class Envelope(Shape):
    id: str = Field(default_factory=new_id)
    """An id that this chat has seen before makes the envelope a harmless repeat."""
    chat: str
    sender: Sender = LOOKOUT
    cause: Cause
    timing: Timing = "turn"
    """`step` joins a running turn and `turn` waits for its end; both wake an idle chat.
    `aside` never wakes it, and is read at whichever step comes next."""
    text: str = ""
    attachments: list[Attachment] = Field(default_factory=list)
    preface: str = ""
    """What the model is told about a message that is not the user's."""
    note: Json = Field(default_factory=dict)
    """Goes into the message's entry."""
    notice: NoticeEntry | None = None
    """Set when the envelope is a notice rather than a message."""
    labels: list[str] = Field(default_factory=list)
    changes: Json = Field(default_factory=dict)
    """Settings that the chat takes on with this envelope."""
    kept: bool = False
    """It was waiting when the chat was stopped. It starts nothing, and a person's waits for their next one."""

    @property
    def carried(self) -> set[str]:
        """Its labels and its notice's."""
        return {*self.labels, *(self.notice.labels if self.notice else ())}

    @property
    def wakes(self) -> bool:
        return self.timing != "aside" and not self.kept


def choose(
    waiting: list[Envelope], last: Turn | None, admitted: Callable[[Envelope], bool]
) -> list[Envelope]:
    """What the open turn takes at its next step, or what a new turn would start with. The rest waits."""
    asides = [envelope for envelope in waiting if envelope.timing == "aside"]
    ready = [envelope for envelope in waiting if envelope.timing != "aside" and admitted(envelope)]
    if last and last.ended is None:
        # What a person took back with a stop goes only with their own next words, whoever else wakes the chat.
        joining = [envelope for envelope in ready if envelope.timing == "step"]
        spoke = any(envelope.sender.is_person and envelope.wakes for envelope in joining)
        return asides + [each for each in joining if spoke or not (each.kept and each.sender.is_person)]
    from_people = [envelope for envelope in ready if envelope.sender.is_person]
    if any(envelope.wakes for envelope in from_people):
        return asides + from_people
    first = next((envelope for envelope in ready if envelope.wakes), None)
    if first is None or (last and last.state == "held" and not (last.problem and last.problem.turn_only)):
        return []
    # One turn has one cause, so messages of another conversation wait. Lookout's own news comes together.
    return asides + [
        envelope
        for envelope in ready
        if not envelope.sender.is_person
        and (envelope.cause == first.cause or (envelope.sender == first.sender == LOOKOUT))
    ]


class Inbox:
    def __init__(self, db: Database) -> None:
        self._db = db

    def add(self, envelope: Envelope) -> bool:
        """False for a repeat."""
        sql = "INSERT OR IGNORE INTO inbox VALUES (?, ?, ?)"
        return self._db.run(sql, envelope.chat, envelope.id, envelope).rowcount > 0

    def waiting(self, chat: str) -> list[Envelope]:
        rows = self._db.all(
            "SELECT envelope FROM inbox INDEXED BY waiting_envelopes"
            " WHERE chat = ? AND envelope IS NOT NULL ORDER BY rowid",
            chat,
        )
        return [Envelope.model_validate_json(row[0]) for row in rows]

    def chats_with_mail(self) -> list[str]:
        return [row[0] for row in self._db.all("SELECT DISTINCT chat FROM inbox WHERE envelope IS NOT NULL")]

    def change(self, envelope: Envelope, **changes: object) -> None:
        self._set(envelope, envelope.model_copy(update=changes))

    def remove(self, envelope: Envelope) -> None:
        self._set(envelope, None)

    def _set(self, envelope: Envelope, stored: Envelope | None) -> None:
        self._db.update("inbox", {"chat": envelope.chat, "id": envelope.id}, {"envelope": stored})
