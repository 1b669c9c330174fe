"""A drained machine starts no new chat. Those that it has run on, and can still be steered."""

from collections.abc import AsyncIterator, Callable

from lookout.chats.operations.starting import Start
from lookout.chats.records import Chat
from lookout.operations.caller import Caller
from lookout.operations.checkup import Finding
from lookout.operations.router import Machine
from lookout.store.events import Events
from lookout.store.settings import Settings
from lookout.system.errors import Refusal
from lookout.system.shapes import Json

_SETTING = "drained_by"
_WAY_OUT = "Wait, or end that with `configure_machine` and `drain: false`."


class Drain:
    def __init__(self, settings: Settings, events: Events, machine: Machine) -> None:
        self._settings = settings
        self._events = events
        self._machine = machine

    @property
    def by(self) -> str | None:
        """Who drained the machine; None while it takes new chats."""
        name: str | None = self._settings.get(_SETTING)
        return name

    def set(self, caller: Caller, drained: bool) -> None:
        self._settings.set(_SETTING, caller.name if drained else None)
        self._events.changed("machines")

    async def starting(self, start: Start) -> Callable[[Chat], Json]:
        if self.by and not start.on_lane:
            raise Refusal("machine_draining", self._words(), _WAY_OUT)
        return lambda _: {}

    async def check(self, caller: Caller) -> AsyncIterator[Finding]:
        if self.by:
            yield Finding(name="New chats", state="warning", message=self._words(), next=_WAY_OUT)

    def _words(self) -> str:
        return f"{self._machine.name} takes no new chats: {self.by} drained it."
