"""What still waits for an agent when it leaves is sent after it, in the transaction that lets it go.

Some of it travelled with the agent and some came later. Ids tell them apart where it arrives.
"""

import base64

from lookout.chats.directory import Chats
from lookout.chats.inbox import Inbox
from lookout.chats.log import Log
from lookout.moves.rows import ITS_CHATS
from lookout.plane.link import Link
from lookout.post.delivering import ENVELOPE
from lookout.post.letters import Address, Letter, Letters
from lookout.routines.backlog import Event
from lookout.routines.book import Book
from lookout.routines.webhooks import Webhooks
from lookout.store.database import Database

_MAIL, _EVENT = "forwarded mail", "forwarded event"


class Forwarding:
    def __init__(
        self,
        db: Database,
        link: Link,
        letters: Letters,
        chats: Chats,
        log: Log,
        inbox: Inbox,
        book: Book,
        webhooks: Webhooks,
    ) -> None:
        self._db = db
        self._link = link
        self._letters = letters
        self._chats = chats
        self._log = log
        self._inbox = inbox
        self._book = book
        self._webhooks = webhooks
        letters.on(_MAIL, self._take_mail)
        letters.on(_EVENT, self._take_event)

    def left(self, agent: str) -> None:
        if not self._link.joined:
            return
        for chat in self._chats.where("agent = ?", agent):
            # A routine's run is not mail: its record is where the routine is.
            for envelope in (
                each for each in self._inbox.waiting(chat.chat) if each.sender.kind != "routine"
            ):
                files = [_text(self._log.blob(chat.chat, each.blob)[1]) for each in envelope.attachments]
                body = {"envelope": envelope.model_dump(mode="json"), "files": files}
                self._letters.send(Address(agent=agent, chat=chat.chat), _MAIL, body)
        self._db.run(f"UPDATE inbox SET envelope = NULL WHERE chat IN {ITS_CHATS}", agent)
        waiting = (
            "SELECT routine, id, received, kind, body FROM webhook_events WHERE agent = ? AND state != 'done'"
        )
        for row in self._db.run(f"{waiting} ORDER BY rowid", agent):
            self._letters.send(Address(agent=agent), _EVENT, dict(row) | {"body": _text(row["body"])})

    def _take_mail(self, letter: Letter) -> None:
        envelope = letter.body["envelope"]
        if self._db.one("SELECT 1 FROM inbox WHERE chat = ? AND id = ?", envelope["chat"], envelope["id"]):
            return
        if not self._chats.find(
            envelope["chat"]
        ):  # It began after the file that the agent was imported from.
            envelope["chat"] = self._db.value("SELECT chat FROM agents WHERE agent = ?", letter.to.agent)
        for about, data in zip(envelope["attachments"], letter.body["files"], strict=True):
            self._log.keep(envelope["chat"], about["name"], about["mediaType"], base64.b64decode(data))
        self._letters.send(letter.to, ENVELOPE, envelope)

    def _take_event(self, letter: Letter) -> None:
        sent = letter.body
        if routine := self._book.find(sent["routine"]):
            event = Event(sent["id"], sent["received"], "new", sent["kind"], base64.b64decode(sent["body"]))
            self._webhooks.take(routine, event)


def _text(data: bytes) -> str:
    return base64.b64encode(data).decode()
