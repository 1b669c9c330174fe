"""Gets each notification to each channel, at least once.

A delivery is a row with a timer. The timer for the next try is set before this one begins, so a crash
and a failure are the same thing.
"""

import asyncio
import logging
from weakref import WeakValueDictionary

from lookout.chats.directory import Chats
from lookout.notifications.channels import DESKTOP, Channels
from lookout.notifications.message import Message, Undelivered
from lookout.notifications.record import Notification, Notifications
from lookout.store.database import Database, Row
from lookout.store.timers import Timers
from lookout.system.clock import Clock
from lookout.system.ids import new_id
from lookout.system.tasks import Tasks

logger = logging.getLogger(__name__)

BACKOFF = (30, 60, 120, 300, 900, 1800, 3600, 7200, 14400, 28800)
STALE_ON_A_DESKTOP = 3600
_DELIVER = "deliver"


class Outbox:
    def __init__(
        self,
        db: Database,
        clock: Clock,
        timers: Timers,
        tasks: Tasks,
        chats: Chats,
        notifications: Notifications,
        channels: Channels,
    ) -> None:
        self._db = db
        self._clock = clock
        self._timers = timers
        self._tasks = tasks
        self._chats = chats
        self._notifications = notifications
        self._channels = channels
        self._lanes: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._under_way: set[str] = set()
        timers.on(_DELIVER, self._due)

    def sent(self, notification: Notification) -> None:
        for channel in self._channels.all():
            if channel.enabled:
                self._add(notification, channel.channel, withdraws=False)

    def withdrawn(self, notification: Notification) -> None:
        for channel in self._channels.all():
            if channel.enabled and channel.kind != "apprise":  # A mail or a chat message can't be taken back.
                self._add(notification, channel.channel, withdraws=True)

    def relayed(self, notification: Notification) -> None:
        """Another machine's, which has sent it to the services itself. A laptop that wakes is spared the night's."""
        if notification.state == "withdrawn":
            return self.withdrawn(notification)
        stale = self._clock.now() - notification.at > STALE_ON_A_DESKTOP
        for channel in self._channels.all():
            if channel.enabled and channel.kind != "apprise" and not (stale and channel.kind == DESKTOP):
                self._add(notification, channel.channel, withdraws=False)
        return None

    def _add(self, notification: Notification, channel: str, *, withdraws: bool) -> None:
        row = {"delivery": (id := new_id()), "chat": notification.chat, "channel": channel, "tries": 0}
        self._db.insert(
            "deliveries", {**row, "notification": notification.notification, "withdraws": withdraws}
        )
        self._timers.set(_DELIVER, id, self._clock.now(), chat=notification.chat)

    def _due(self, id: str) -> None:
        if not (row := self._db.one("SELECT * FROM deliveries WHERE delivery = ?", id)):
            return
        if row["tries"] >= len(BACKOFF):
            logger.warning("A notification never reached the channel %s", row["channel"])
            self._finish(id)
            return
        self._db.update("deliveries", {"delivery": id}, {"tries": row["tries"] + 1})
        self._timers.set(_DELIVER, id, self._clock.now() + BACKOFF[row["tries"]], chat=row["chat"])
        self._db.after_commit(lambda: self._begin(row))

    def _begin(self, row: Row) -> None:
        if (id := row["delivery"]) not in self._under_way:
            self._under_way.add(id)
            self._tasks.spawn(self._try(row)).add_done_callback(lambda _: self._under_way.discard(id))

    async def _try(self, row: Row) -> None:
        # One at a time for each channel, so that a withdrawal never overtakes what it withdraws.
        async with self._lanes.setdefault(row["channel"], asyncio.Lock()):
            channel, message = self._channels.find(row["channel"]), self._message(row)
            try:
                if channel and channel.enabled and message:
                    await self._channels.send(channel, message)
            except Undelivered as failure:
                logger.info("A notification didn't reach the channel %s: %s", row["channel"], failure)
                if not failure.lasting:
                    return
            self._finish(row["delivery"])

    def _message(self, row: Row) -> Message | None:
        """None if there is no longer any point."""
        notification = self._notifications.find(row["notification"])
        if not notification:
            return None
        id, chat = notification.notification, self._chats.find(notification.chat or "")
        path = f"/chat/{notification.chat}" if notification.chat else f"/settings/{notification.page}"
        if row["withdraws"]:
            return Message(id, notification.title, "It no longer waits for you.", path, withdraws=True)
        if notification.state != "sent" or (row["tries"] and chat and not chat.unread):
            return None
        return Message(id, notification.title, notification.body, path)

    def _finish(self, id: str) -> None:
        with self._db.transaction():
            self._db.run("DELETE FROM deliveries WHERE delivery = ?", id)
            self._timers.cancel(_DELIVER, id)
