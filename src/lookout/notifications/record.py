"""The one door for notifications. Each is a row, stored in the transaction of whatever it tells of.

None about a chat goes out at once. It waits a moment, in which a user who is watching marks the chat read, and it
waits until its conversation has been quiet for five minutes. Then the latest word goes.
"""

from collections.abc import Callable
from functools import partial
from typing import Literal

from pydantic import Field

from lookout.chats.directory import Chats
from lookout.chats.log import Log
from lookout.chats.records import Chat
from lookout.operations.caller import YOU_AND_APPS, Caller
from lookout.operations.definition import Input, operation
from lookout.store.database import Database, Row
from lookout.store.events import Events
from lookout.store.timers import Timers
from lookout.system.clock import Clock
from lookout.system.ids import new_id
from lookout.system.redactor import Redactor
from lookout.system.shapes import Json, Shape, Time
from lookout.system.text import opening_words

GRACE = 5.0
QUIET = 300.0
WAIT_FOR_SLOT = 10.0
KEPT_FOR = 90 * 86400
LONGEST_TITLE, LONGEST_BODY = 120, 400
_RELEASE = "notify"

Standing = Literal["waiting", "sent", "seen", "replaced", "withdrawn"]


class Notification(Shape):
    notification: str
    chat: str | None
    page: str | None = Field(None, description="The page of Settings that it leads to, if it has no chat.")
    title: str
    body: str
    state: Standing = Field(
        description="`seen`: the chat was read first. `replaced`: a later one of its conversation went "
        "instead. `withdrawn`: what it asked no longer waits."
    )
    at: Time


class ListNotifications(Input):
    limit: int = Field(50, ge=1, le=500)


class NotificationList(Shape):
    notifications: list[Notification]


class Notifications:
    def __init__(
        self,
        db: Database,
        events: Events,
        clock: Clock,
        timers: Timers,
        redactor: Redactor,
        chats: Chats,
        log: Log,
    ) -> None:
        self._db = db
        self._events = events
        self._clock = clock
        self._timers = timers
        self._redactor = redactor
        self._chats = chats
        self._log = log
        self.on_sent: list[Callable[[Notification], None]] = []
        self.on_withdrawn: list[Callable[[Notification], None]] = []
        """Like `on_sent`, run in the transaction; only for one that had been sent."""
        self.ask_for_slot: Callable[[str, Callable[[bool], None]], bool] = lambda *_: False
        """Asks whether a conversation may notify from this machine now. False if there is nobody to ask."""
        self._asked: set[str] = set()
        timers.on(_RELEASE, self._due)

    def record(
        self,
        chat: Chat,
        title: str,
        body: str,
        *,
        key: str | None = None,
        conversation: str | None = None,
        question: str | None = None,
    ) -> None:
        """Draw the user to a chat, which becomes unread. The same `key` notifies once, and a
        `conversation` at most once in five minutes."""
        if key and self._db.one("SELECT 1 FROM notifications WHERE key = ?", key):
            return
        id, now, chat = new_id(), self._clock.now(), self._chats.get(chat.chat)
        row = {
            "notification": id,
            "chat": chat.chat,
            "key": key,
            "conversation": conversation or id,
            "question": question,
            "unseen": max(self._log.length(chat.chat), chat.read_to + 1),
            **self._words(title, body),
            "state": "waiting",
            "at": now,
        }
        with self._db.transaction():
            self._db.insert("notifications", row)
            self._chats.change(chat.chat, unread=True)
            self._wait(conversation or id)
            self._events.changed("notification", id)

    def announce(self, page: str, title: str, body: str, *, key: str) -> None:
        """Draw the user to a page of Settings, at once. The same `key` notifies once."""
        if self._db.one("SELECT 1 FROM notifications WHERE key = ?", key):
            return
        id, now = new_id(), self._clock.now()
        row = {"notification": id, "chat": None, "page": page, "key": key, "conversation": id, "unseen": 0}
        sent = {**row, **self._words(title, body), "state": "sent", "at": now, "sent": now}
        with self._db.transaction():
            self._db.insert("notifications", sent)
            self._events.changed("notification", id)
            for listener in self.on_sent:
                listener(Notification(**sent))

    def withdraw(self, chat: str, still_waiting: set[str]) -> None:
        """Take back the notifications of a chat's questions, but for those."""
        sql = "SELECT * FROM notifications WHERE chat = ? AND question IS NOT NULL AND state IN ('waiting', 'sent')"
        for row in self._db.all(sql, chat):
            if row["question"] not in still_waiting:
                withdrawn = self._mark(row, "withdrawn")
                for listener in self.on_withdrawn if row["state"] == "sent" else ():
                    listener(withdrawn)

    def withdraw_announced(self, prefix: str) -> None:
        """Take back those of `announce` whose key starts so."""
        sql = "SELECT * FROM notifications WHERE key >= ?1 AND key < ?1 || '~' AND state = 'sent'"
        for row in self._db.all(sql, prefix):
            with self._db.transaction():
                withdrawn = self._mark(row, "withdrawn")
                for listener in self.on_withdrawn:
                    listener(withdrawn)

    def find(self, id: str) -> Notification | None:
        row = self._db.one("SELECT * FROM notifications WHERE notification = ?", id)
        return Notification(**row) if row else None

    def stored(self, id: str) -> Json:
        return dict(self._db.all("SELECT * FROM notifications WHERE notification = ?", id)[0])

    def adopt(self, row: Json) -> Notification | None:
        """Store what another machine has sent or withdrawn. None if the user has had the same word from this one."""
        known = self._db.one(
            "SELECT * FROM notifications WHERE notification = ? OR key = ?", row["notification"], row["key"]
        )
        if known and known["notification"] == row["notification"]:
            return self._mark(known, row["state"]) if known["state"] != row["state"] else None
        if row["state"] != "sent" or (known and known["state"] != "waiting"):
            return None
        self._db.insert("notifications", row, replace=True)
        if self._timers.due(_RELEASE, row["conversation"]):
            self._wait(row["conversation"])  # Its five quiet minutes hold on every machine.
        self._forget_old()
        self._events.changed("notification", row["notification"])
        return Notification(**row)

    @operation(YOU_AND_APPS, reads=True)
    def notifications(self, caller: Caller, given: ListNotifications) -> NotificationList:
        """The latest notifications, newest first, with what became of each."""
        rows = self._db.all("SELECT * FROM notifications ORDER BY at DESC, rowid DESC LIMIT ?", given.limit)
        return NotificationList(notifications=[Notification(**row) for row in rows])

    def _words(self, title: str, body: str) -> Json:
        return {
            "title": opening_words(self._redactor.text(title).replace("\0", ""), LONGEST_TITLE),
            "body": opening_words(self._redactor.text(body).replace("\0", ""), LONGEST_BODY),
        }

    def _wait(self, conversation: str) -> None:
        self._asked.discard(conversation)
        last = self._db.value("SELECT max(sent) FROM notifications WHERE conversation = ?", conversation)
        self._timers.set(_RELEASE, conversation, max(self._clock.now() + GRACE, (last or 0) + QUIET))

    def _due(self, conversation: str) -> None:
        """While the other machines are asked, the timer stays set: no answer is a yes."""
        if conversation not in self._asked and self.ask_for_slot(
            conversation, partial(self._answered, conversation)
        ):
            self._asked.add(conversation)
            self._timers.set(_RELEASE, conversation, self._clock.now() + WAIT_FOR_SLOT)
        else:
            self._asked.discard(conversation)
            self._release(conversation)

    def _answered(self, conversation: str, free: bool) -> None:
        if conversation in self._asked and free:
            self._timers.set(_RELEASE, conversation, self._clock.now())
        elif conversation in self._asked:
            self._wait(conversation)

    def _release(self, conversation: str) -> None:
        sql = "SELECT * FROM notifications WHERE conversation = ? AND state = 'waiting' ORDER BY rowid DESC"
        latest: Row | None = None
        for row in self._db.all(sql, conversation):
            chat = self._chats.get(row["chat"])
            if not chat.unread or chat.read_to >= row["unseen"]:
                self._mark(row, "seen")
            elif latest is None:
                latest = row
                sent = self._mark(row, "sent", sent=self._clock.now())
                for listener in self.on_sent:
                    listener(sent)
            elif row["question"] and row["chat"] != latest["chat"]:
                self._wait(conversation)  # Nothing else leads the user to that chat, and it can't go on.
            else:
                self._mark(row, "replaced")
        self._forget_old()

    def _forget_old(self) -> None:
        sql = "DELETE FROM notifications WHERE at < ? AND state != 'waiting'"
        self._db.run(sql, self._clock.now() - KEPT_FOR)

    def _mark(self, row: Row, state: Standing, **changes: object) -> Notification:
        self._db.update("notifications", {"notification": row["notification"]}, {"state": state, **changes})
        self._events.changed("notification", row["notification"])
        return Notification(**{**row, "state": state})
