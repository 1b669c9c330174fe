"""Pauses every agent when they send each other far more than real work does."""

from lookout.chats.cause import LOOKOUT
from lookout.chats.records import Chat
from lookout.notifications.record import Notifications
from lookout.store.database import Database
from lookout.store.settings import Settings
from lookout.system.clock import Clock
from lookout.system.tasks import Tasks
from lookout.teams.controls import Controls
from lookout.teams.pausing import Pausing

MOST, MINUTES = 100, 10
_COUNTED_FROM = "message_volume_from"


class Volume:
    def __init__(
        self,
        db: Database,
        settings: Settings,
        clock: Clock,
        tasks: Tasks,
        controls: Controls,
        pausing: Pausing,
        notifications: Notifications,
    ) -> None:
        self._db = db
        self._settings = settings
        self._clock = clock
        self._tasks = tasks
        self._controls = controls
        self._pausing = pausing
        self._notifications = notifications

    def sent(self, origin: Chat) -> None:
        since = max(self._clock.now() - MINUTES * 60, self._settings.get(_COUNTED_FROM, 0))
        if (
            self._controls.why_all_paused()
            or self._db.value("SELECT count(*) FROM messages WHERE at > ?", since) <= MOST
        ):
            return
        why = f"Your agents sent each other more than {MOST} messages in {MINUTES} minutes."
        self._controls.pause_all(why)
        self._notifications.record(origin, "All agents are paused", why)
        self._db.after_commit(lambda: self._tasks.spawn(self._pausing.enforce(LOOKOUT)))

    def forgive(self) -> None:
        """The user has looked, so the count starts again."""
        self._settings.set(_COUNTED_FROM, self._clock.now())
