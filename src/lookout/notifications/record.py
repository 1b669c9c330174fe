"""A notification is a row, stored in the transaction of whatever it tells of."""

from pydantic import Field

from lookout.chats.records import Chat
from lookout.operations.caller import YOU_AND_APPS, Caller
from lookout.operations.definition import Input, operation
from lookout.store.database import Database
from lookout.store.events import Events
from lookout.system.clock import Clock
from lookout.system.ids import new_id
from lookout.system.redactor import Redactor
from lookout.system.shapes import Shape, Time


class Notification(Shape):
    notification: str
    chat: str
    title: str
    body: str
    at: Time


class ListNotifications(Input):
    limit: int = Field(50, ge=1, le=500)


class NotificationList(Shape):
    notifications: list[Notification]


class Notifications:
    def __init__(self, db: Database, events: Events, clock: Clock, redactor: Redactor) -> None:
        self._db = db
        self._events = events
        self._clock = clock
        self._redactor = redactor

    def record(self, chat: Chat, title: str, body: str, *, key: str | None = None) -> None:
        """The same `key` notifies once."""
        if key and self._db.one("SELECT 1 FROM notifications WHERE key = ?", key):
            return
        notification = Notification(
            notification=new_id(),
            chat=chat.chat,
            title=self._redactor.text(title),
            body=self._redactor.text(body),
            at=self._clock.now(),
        )
        self._db.insert("notifications", {**dict(notification), "key": key})
        self._events.changed("notification", notification.notification)

    @operation(YOU_AND_APPS, reads=True)
    def notifications(self, caller: Caller, given: ListNotifications) -> NotificationList:
        """The latest notifications, newest first."""
        rows = self._db.all("SELECT * FROM notifications ORDER BY at DESC LIMIT ?", given.limit)
        return NotificationList(notifications=[Notification(**row) for row in rows])
