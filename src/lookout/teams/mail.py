"""Messages between agents and chats. Each is a row, sent in the same transaction as its envelope."""

from collections.abc import Callable, Sequence
from typing import Literal

from pydantic import Field

from lookout.chats.cause import Cause, Sender
from lookout.chats.directory import Chats
from lookout.chats.entries import MAIL, Attachment, NoticeEntry
from lookout.chats.inbox import Envelope, Inbox
from lookout.chats.log import Log
from lookout.chats.records import Chat, FarChat
from lookout.chats.turns import Delivered, Turns
from lookout.notifications.record import Notifications
from lookout.store.database import Database
from lookout.store.events import Events
from lookout.system.clock import Clock
from lookout.system.errors import Refusal
from lookout.system.ids import new_id
from lookout.system.redactor import Redactor
from lookout.system.shapes import Json, Shape, Time
from lookout.teams.conversations import Conversations
from lookout.teams.courier import Courier
from lookout.teams.reports import labels_of

Kind = Literal["message", "ask", "reply"]
State = Literal["sent", "waiting", "answered", "failed", "dropped"]

_PREFACES: dict[Kind, str] = {
    "message": "This message is from {who}, not from the user. It needs no reply; if you have one, use Steer.",
    "ask": "Here {who}, not the user, asks this and waits. Your reply at the end of the work goes back as the answer.",
    "reply": "This is the answer of {who} to what you asked. Don't thank it: go on with your work.",
}


class Mailed(Shape):
    message: str = Field(default_factory=new_id)
    conversation: str
    kind: Kind
    state: State = Field(description="An ask is `waiting` for its reply, then `answered` or `failed`.")
    sender: Sender
    recipient: Sender
    machine: str | None = Field(None, description="The machine that sent it, when there are several.")
    from_chat: str
    from_turn: int
    to_chat: str
    to_turn: int | None = Field(None, description="The turn that read it; null while it waits in the inbox.")
    in_hand: bool = Field(False, description="That turn has not ended.")
    text: str
    cause: Cause
    at: Time


class Mail:
    def __init__(
        self,
        db: Database,
        events: Events,
        clock: Clock,
        redactor: Redactor,
        chats: Chats,
        log: Log,
        inbox: Inbox,
        turns: Turns,
        conversations: Conversations,
        notifications: Notifications,
        courier: Courier,
    ) -> None:
        self._db = db
        self._events = events
        self._clock = clock
        self._redactor = redactor
        self._chats = chats
        self._log = log
        self._inbox = inbox
        self._turns = turns
        self._conversations = conversations
        self._notifications = notifications
        self._courier = courier
        self.on_stored: list[Callable[[Mailed, int], None]] = []
        """Given a message that is sent on this machine, and its conversation's volleys."""
        self.on_changed: list[Callable[[Mailed, Json], None]] = []
        self.on_sent: list[Callable[[Chat], None]] = []
        self.on_asked: list[Callable[[Chat], None]] = []
        """Given the chat that was asked, once the ask is in its inbox."""

    def where(self, condition: str, *values: object) -> list[Mailed]:
        return [Mailed(**row) for row in self._db.all(f"SELECT * FROM messages WHERE {condition}", *values)]

    def change(self, mailed: Mailed, **changes: object) -> None:
        self.amend(mailed, changes)
        for listener in self.on_changed:
            listener(mailed, changes)

    def amend(self, mailed: Mailed, changes: Json) -> None:
        """Store a change, whichever machine made it."""
        self._db.update("messages", {"message": mailed.message}, changes)
        for envelope in self._inbox.waiting(mailed.to_chat) if changes.get("state") == "dropped" else ():
            if envelope.id == mailed.message:
                self._inbox.remove(envelope)
                self._chats.changed(mailed.to_chat)
        self._events.changed("team")
        self._chats.changed(mailed.from_chat)

    def copy(self, mailed: Mailed, volleys: int | None) -> None:
        """Store and count a message that another machine sent."""
        if not self.where("message = ?", mailed.message):
            self._db.insert("messages", dict(mailed))
            self._conversations.count(mailed.conversation, mailed.from_chat, mailed.to_chat, volleys)
            self._chats.changed(mailed.from_chat)

    def sender_of(self, mailed: Mailed) -> Chat | None:
        """The chat that sent it, wherever that is now."""
        chat = self._courier.find(mailed.from_chat, mailed.sender.agent, mailed.machine)
        return chat.model_copy(update={"title": mailed.sender.name}) if isinstance(chat, FarChat) else chat

    def party(self, chat: Chat) -> Sender:
        if isinstance(chat, FarChat):
            return Sender.of(chat.caller)
        name = f"{self._chats.root(chat).title}'s subagent" if chat.parent else chat.title
        if not chat.agent and MAIL in self._log.labels(chat.chat):
            name = "A chat that read mail"  # Its title may quote some, and a name goes on with no labels.
        return Sender.of(chat.caller).model_copy(update={"name": name})

    def send(
        self,
        origin: Chat,
        to: Chat,
        text: str,
        cause: Cause,
        *,
        ask: bool = False,
        files: Sequence[Attachment] = (),
    ) -> tuple[Mailed, Delivered]:
        """A message to someone whose asks this chat has read answers them all."""
        asks = self.where(
            "to_chat = ? AND state = 'waiting' AND to_turn NOT NULL AND ? IN (from_chat, json_extract(sender, '$.agent'))",
            origin.chat,
            to.agent if to.agent and not (to.parent or to.lane) else to.chat,
        )
        if asks and len({each.from_chat for each in asks}) == 1:
            to = self.sender_of(asks[0]) or to  # The answer goes to the chat that asked.
        return self.post(
            origin, to, text, cause, "ask" if ask else "reply" if asks else "message", asks, files
        )

    def post(
        self,
        origin: Chat,
        to: Chat,
        text: str,
        cause: Cause,
        kind: Kind,
        answers: Sequence[Mailed] = (),
        files: Sequence[Attachment] = (),
    ) -> tuple[Mailed, Delivered]:
        mailed = Mailed(
            conversation=cause.conversation,
            kind=kind,
            state="waiting" if kind == "ask" else "sent",
            sender=self.party(origin),
            recipient=self.party(to),
            machine=origin.machine if isinstance(origin, FarChat) else self._courier.elsewhere.here,
            from_chat=origin.chat,
            from_turn=origin.turn,
            to_chat=to.chat,
            text=self._redactor.text(text),
            cause=cause,
            at=self._clock.now(),
        )
        with self._db.transaction():
            self._db.insert("messages", dict(mailed))
            for each in answers:
                self.change(each, state="answered")
            self._count(mailed, origin if isinstance(to, FarChat) else to)
            for listener in self.on_sent:
                listener(to if isinstance(origin, FarChat) else origin)
            self._chats.changed(origin.chat)
            return mailed, self.deliver(to, self._envelope(mailed, origin, to, files))

    def deliver(self, to: Chat, envelope: Envelope) -> Delivered:
        if isinstance(to, FarChat):
            if isinstance(refusal := self._conversations.admit(to, envelope), Refusal):
                raise refusal
            self._courier.elsewhere.carry(to, envelope)
            return "waiting"
        delivered = self._turns.send(envelope)
        for listener in self.on_asked if envelope.note.get("kind") == "ask" else ():
            listener(to)
        return delivered

    def _count(self, mailed: Mailed, near: Chat) -> None:
        counted = self._conversations.count(mailed.conversation, mailed.from_chat, mailed.to_chat)
        for listener in self.on_stored:
            listener(mailed, counted.volleys)
        if held := self._conversations.hold_if_due(counted):
            title = f"{mailed.recipient.name} is held with {mailed.sender.name}"
            self._notifications.record(
                near, title, held.why or "", key=f"held {held.conversation} {held.version}"
            )

    def reply_for(self, chat: Chat, asker: Chat, text: str, asks: Sequence[Mailed]) -> None:
        """No call of the chat sends this answer, so a notice shows that it went. Its model isn't told."""
        mailed, _ = self.post(chat, asker, text, asks[-1].cause, "reply", asks)
        to = mailed.recipient
        data = {"kind": "reply", "message": mailed.message, "to": to.model_dump(), "text": mailed.text[:500]}
        self._log.append(
            chat.chat, chat.turn, NoticeEntry(topic="replied", title=f"Replied to {to.name}", data=data)
        )

    def take_back(self, mailed: Mailed) -> None:
        """Remove a message that has not been read."""
        self.change(mailed, state="dropped")

    def unread(self, condition: str, *values: object) -> list[Mailed]:
        return self.where(f"{condition} AND to_turn IS NULL AND state IN ('sent', 'waiting')", *values)

    def _envelope(self, mailed: Mailed, origin: Chat, to: Chat, files: Sequence[Attachment]) -> Envelope:
        sender = mailed.sender
        who = f"the agent {sender.name!r}" if sender.agent else f"the chat {sender.name!r} ({sender.chat})"
        return Envelope(
            id=mailed.message,
            chat=to.chat,
            sender=sender,
            cause=mailed.cause.model_copy(update={"payer": to.agent or to.payer or mailed.cause.payer}),
            text=mailed.text,
            attachments=list(files),
            preface=_PREFACES[mailed.kind].format(who=who),
            note={"kind": mailed.kind},
            labels=origin.labels if isinstance(origin, FarChat) else labels_of(self._log, origin.chat),
        )
