"""Whether this machine runs agents, how many, and whether it runs anything else."""

import shlex
from collections.abc import AsyncIterator, Callable

from lookout.chats.directory import Chats
from lookout.chats.operations.starting import Start
from lookout.chats.records import Chat
from lookout.operations.caller import Caller
from lookout.operations.checkup import Finding
from lookout.operations.router import Machine
from lookout.store.database import Database
from lookout.store.events import Events
from lookout.store.settings import Settings
from lookout.system.errors import Refusal
from lookout.system.shapes import Json

_ON, _ONLY, _MOST = "runs_agents", "agents_only", "most_agents"


class Hosting:
    def __init__(
        self, db: Database, settings: Settings, events: Events, machine: Machine, chats: Chats
    ) -> None:
        self._db = db
        self._settings = settings
        self._events = events
        self._machine = machine
        self._chats = chats

    @property
    def on(self) -> bool:
        return bool(self._settings.get(_ON, True))

    @property
    def only(self) -> bool:
        return bool(self._settings.get(_ONLY))

    @property
    def most(self) -> int | None:
        most: int | None = self._settings.get(_MOST)
        return most

    def count(self) -> int:
        return int(self._db.value("SELECT count(*) FROM agents WHERE NOT archived"))

    def joined(self, agents_host: bool) -> None:
        """Agents go off, unless they were asked for, now or before, or it has some."""
        if agents_host:
            self.configure(on=True, only=self.only, most=self.most)
        elif self._settings.get(_ON) is None and not (self.only or self._db.one("SELECT 1 FROM agents")):
            self.configure(on=False, only=self.only, most=self.most)

    def configure(self, *, on: bool | None, only: bool, most: int | None) -> None:
        name = self._machine.name
        if on is False and (count := self.count()):
            raise Refusal(
                "has_agents",
                f"{name} still has {count} agent{'s' * (count > 1)}. Nothing was changed.",
                "Move them to another machine, or archive them, before you turn agents off.",
            )
        if only and not (self.on if on is None else on):
            raise Refusal(
                "agents_off",
                f"With agents off, keeping {name} to its agents would let nothing run there.",
                "Turn agents on too, or turn agents-only off.",
            )
        if on is not None:
            self._settings.set(_ON, on)
        self._settings.set(_ONLY, only or None)
        self._settings.set(_MOST, most)
        self._events.changed("machines")

    def check_room(self) -> None:
        """For one more agent: a new one, one that arrives, or one that is brought back."""
        name = self._machine.name
        if not self.on:
            raise Refusal(
                "agents_off",
                f"{name} doesn't run agents.",
                f"The user can turn them on with `{self._command('--agents on')}`, or in Settings › Machines.",
            )
        if self.most is not None and self.count() >= self.most:
            raise Refusal(
                "too_many_agents",
                f"{name} is kept to {self.most} agent{'s' * (self.most != 1)}, and is full.",
                f"Use another machine, or raise that with `{self._command('--agents-max N')}`.",
            )

    async def starting(self, start: Start) -> Callable[[Chat], Json]:
        if self.only and not start.on_lane and not self._works_for_an_agent_here(start.caller):
            raise Refusal("agents_only", self._kept(), self._way_out())
        return lambda _: {}

    async def check(self, caller: Caller) -> AsyncIterator[Finding]:
        if self.only:
            yield Finding(name="New chats", state="warning", message=self._kept(), next=self._way_out())

    def _works_for_an_agent_here(self, caller: Caller) -> bool:
        chat = self._chats.find(caller.chat) if caller.chat else None
        agent = chat and (chat.agent or chat.payer)
        return bool(agent and self._db.one("SELECT 1 FROM agents WHERE agent = ?", agent))

    def _kept(self) -> str:
        return f"{self._machine.name} is kept to its own agents, and takes no other new chat."

    def _way_out(self) -> str:
        return f"Use another machine. The user can end that with `{self._command('--agents-only off')}`."

    def _command(self, flag: str) -> str:
        return f"lookout capacity --on {shlex.quote(self._machine.name)} {flag}"
