"""Puts what another machine's chat sent into an inbox here, or tells the sender why it can't be."""

from contextlib import suppress

from lookout.agents.roster import Roster
from lookout.chats.directory import Chats
from lookout.chats.entries import NoticeEntry
from lookout.chats.inbox import Envelope, Inbox
from lookout.chats.messaging import Messaging
from lookout.chats.records import Chat
from lookout.operations.caller import Caller
from lookout.post.charges import Charges
from lookout.post.letters import Letter, Letters
from lookout.store.database import Database
from lookout.system.errors import Refusal
from lookout.teams.asks import Asks
from lookout.teams.courier import Courier
from lookout.teams.mail import Mail
from lookout.teams.news import NOT_RESUMED

ENVELOPE, DIRECTION = "envelope", "direction"
GONE = "it was deleted, or its machine was removed"


class Delivering:
    def __init__(
        self,
        db: Database,
        letters: Letters,
        charges: Charges,
        chats: Chats,
        inbox: Inbox,
        messaging: Messaging,
        roster: Roster,
        courier: Courier,
        mail: Mail,
        asks: Asks,
    ) -> None:
        self._db = db
        self._charges = charges
        self._chats = chats
        self._inbox = inbox
        self._messaging = messaging
        self._roster = roster
        self._courier = courier
        self._mail = mail
        self._asks = asks
        letters.on(ENVELOPE, self._envelope, lambda letter: self._return(Envelope(**letter.body), GONE))

    def _envelope(self, letter: Letter) -> None:
        envelope = Envelope(**letter.body)
        if not (chat := self._reader(letter, envelope)):
            return self._return(envelope, GONE)
        if not (notice := envelope.notice):
            return self._message(chat, envelope)
        notice.labels = sorted(envelope.carried)
        if notice.topic == "news" and notice.data.get("state") not in ("question", "deleted", NOT_RESUMED):
            self._charges.change(notice.data["chat"], owed=False)
        return self._courier.tell(chat, notice, envelope.timing, envelope.cause, envelope.id)

    def _reader(self, letter: Letter, envelope: Envelope) -> Chat | None:
        """An agent's own chat takes what was for a chat that is gone, unless only that one waited for it."""
        chat, agent = self._chats.find(envelope.chat), self._roster.find(letter.to.agent or "")
        topic = envelope.notice.topic if envelope.notice else envelope.note.get("kind")
        if (
            agent
            and topic in ("news", "handoff", "postponed", "message", "ask")
            and (not chat or (chat.archived and envelope.notice))
        ):
            return self._chats.get(agent.chat)
        return chat

    def _message(self, chat: Chat, envelope: Envelope) -> None:
        for mailed in self._mail.where("message = ?", envelope.id):
            if mailed.state in ("dropped", "failed"):  # Its sender has been told so.
                return
            if mailed.to_chat != chat.chat:
                self._mail.change(mailed, to_chat=chat.chat)
        envelope.chat = chat.chat
        envelope.cause = envelope.cause.model_copy(
            update={"payer": chat.agent or chat.payer or envelope.cause.payer}
        )
        try:
            with self._db.transaction():
                self._mail.deliver(chat, envelope)
        except Refusal as refusal:
            if refusal.code == "disk_full":
                raise
            if refusal.code == "conversation_stopped":  # It was sent before that, so it waits for Resume.
                self._inbox.add(envelope)
                self._chats.changed(chat.chat)
            else:
                self._return(envelope, refusal.message.rstrip("."))

    def _return(self, envelope: Envelope, why: str) -> None:
        for mailed in self._mail.unread("message = ?", envelope.id):
            self._mail.change(mailed, state="failed" if mailed.kind == "ask" else "dropped")
            self._asks.undelivered(mailed, why, "aside" if mailed.kind == "reply" else "turn")

    def direct(self, letter: Letter) -> None:
        try:
            with self._db.transaction():
                chat = self._chats.get(letter.to.chat or "")
                self._messaging.send(Caller(**letter.body["caller"]), chat, letter.body["text"], [], {})
        except Refusal as refusal:
            if refusal.code == "disk_full":
                raise
            self._refuse_direction(letter, refusal.message.rstrip("."))

    def direction_lost(self, letter: Letter) -> None:
        self._refuse_direction(letter, GONE)

    def _refuse_direction(self, letter: Letter, why: str) -> None:
        caller, title = Caller(**letter.body["caller"]), letter.body["title"]
        away = self._chats.of(caller)
        with suppress(Refusal):
            if origin := self._courier.find(caller.chat or "", caller.agent, getattr(away, "machine", None)):
                text = f"Your message never reached the chat {title!r} ({letter.to.chat}): {why}."
                data = {
                    "chat": letter.to.chat,
                    "title": title,
                    "state": "failed",
                    "reply": "",
                    "why": f"{why}.",
                }
                notice = NoticeEntry(
                    topic="news", title=f"{title} didn't get the message", text=text, data=data
                )
                self._courier.tell(origin, notice, "turn", self._chats.cause_of(caller))
                self._charges.change(letter.to.chat or "", owed=False)
