"""What an agent passes on to the user: a message of its own, or an answer that they were waiting for."""

from itertools import takewhile

from lookout.agents.roster import Roster
from lookout.chats.cause import Cause
from lookout.chats.directory import Chats
from lookout.chats.entries import NoticeEntry
from lookout.chats.log import Log
from lookout.chats.records import Chat, Turn
from lookout.notifications.record import Notifications
from lookout.store.database import Database
from lookout.system.plain import first_line
from lookout.system.redactor import Redactor
from lookout.teams.asks import Asks
from lookout.teams.mail import Mail

TO_USER = "to_user"


class Telling:
    def __init__(
        self,
        db: Database,
        redactor: Redactor,
        chats: Chats,
        log: Log,
        roster: Roster,
        mail: Mail,
        asks: Asks,
        notifications: Notifications,
    ) -> None:
        self._db = db
        self._redactor = redactor
        self._chats = chats
        self._log = log
        self._roster = roster
        self._mail = mail
        self._asks = asks
        self._notifications = notifications

    def message_user(self, origin: Chat, text: str, cause: Cause) -> None:
        """It lands in the chat that the user looks at: an agent's own, whichever of its chats wrote it."""
        chat = (
            self._chats.get(self._roster.get(origin.agent).chat) if origin.agent else self._chats.root(origin)
        )
        text = self._redactor.text(text)
        self._log.append(
            chat.chat, chat.turn, NoticeEntry(topic=TO_USER, title="Notified you", data={"text": text})
        )
        self._log.mark(chat.chat, self._log.labels(origin.chat), read=False)
        self._draw(chat, text, cause)

    def settled(self, chat: Chat, turn: Turn) -> None:
        """An agent's reply draws the user when it closes what they began, on the word of another agent."""
        if not (chat.agent and turn.reply and turn.state == "done") or turn.sender.is_person:
            return
        conversation = turn.cause.conversation
        asked = self._mail.where(
            "conversation = ? AND from_chat = ? AND kind = 'ask'", conversation, chat.chat
        )
        began = asked and self._db.value(
            "SELECT number FROM turns WHERE chat = ? AND json_extract(cause, '$.conversation') = ?"
            " AND json_extract(sender, '$.kind') = 'user' ORDER BY number DESC LIMIT 1",
            chat.chat,
            conversation,
        )
        if not began:
            return
        own = takewhile(lambda entry: entry.turn == turn.number, self._log.standing(chat.chat))
        topics = {entry.topic for entry in own if isinstance(entry, NoticeEntry)}
        closes = "asked_waits" in topics or not self._asks.is_waiting(chat, began, conversation)
        if closes and TO_USER not in topics:
            self._draw(chat, turn.reply, turn.cause)

    def _draw(self, chat: Chat, text: str, cause: Cause) -> None:
        self._notifications.record(chat, chat.title, first_line(text), conversation=cause.conversation)
