"""The user's switches on an agent: Pause, and Only you edit it."""

from collections.abc import Callable

from lookout.store.database import Database
from lookout.store.events import Events
from lookout.store.settings import Settings

_ALL_PAUSED = "all_agents_paused"


class Controls:
    def __init__(self, db: Database, settings: Settings, events: Events) -> None:
        self._db = db
        self._settings = settings
        self._events = events
        self.paused_elsewhere: Callable[[str], bool] = lambda _: False
        """For an agent of another machine, whose chats run here."""
        self.on_all_paused: list[Callable[[str | None], None]] = []

    def why_all_paused(self) -> str | None:
        why: str | None = self._settings.get(_ALL_PAUSED)
        return why

    def is_paused(self, agent: str) -> bool:
        """By itself, or with all the others."""
        return self.is_paused_alone(agent) or self.why_all_paused() is not None

    def is_paused_alone(self, agent: str) -> bool:
        paused = agent in self._db.kept.column("SELECT agent FROM controls WHERE paused")
        return paused or self.paused_elsewhere(agent)

    def is_locked(self, agent: str) -> bool:
        return bool(self._db.value("SELECT locked FROM controls WHERE agent = ?", agent))

    def change(self, agent: str, **switches: bool) -> None:
        self._db.run("INSERT OR IGNORE INTO controls (agent) VALUES (?)", agent)
        self._db.update("controls", {"agent": agent}, switches)
        self._events.changed("agent", agent)
        self._events.changed("team")

    def pause_all(self, why: str | None) -> None:
        """None lifts the pause."""
        with self._db.transaction():
            self.adopt(why)
            for listener in self.on_all_paused:
                listener(why)

    def adopt(self, why: str | None) -> None:
        """Follow Pause all, whichever machine it was set on."""
        self._settings.set(_ALL_PAUSED, why)
        self._events.changed("team")
