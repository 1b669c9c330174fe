"""Once a day, drops the checkpoints of chats long idle, and frees the space of all that nobody wants."""

import asyncio
import logging
import shutil
from pathlib import Path

from lookout.chats.directory import Chats
from lookout.chats.records import Chat, Turn
from lookout.checkpoints.records import Checkpoints
from lookout.checkpoints.snapshots import last_snapshot
from lookout.checkpoints.store import Store
from lookout.store.timers import Timers
from lookout.system.clock import Clock
from lookout.system.errors import Refusal
from lookout.system.ids import new_id
from lookout.system.tasks import Tasks

logger = logging.getLogger(__name__)

DAY = 86400
IDLE_DAYS = 90
_SWEEP = "checkpoint_sweep"


class Sweeping:
    def __init__(
        self, clock: Clock, timers: Timers, tasks: Tasks, home: Path, chats: Chats, checkpoints: Checkpoints
    ) -> None:
        self._clock = clock
        self._timers = timers
        self._tasks = tasks
        self._home = home
        self._chats = chats
        self._checkpoints = checkpoints
        self._sweeping = asyncio.Lock()
        timers.on(_SWEEP, self._due)

    def settled(self, chat: Chat, turn: Turn) -> None:
        if self._timers.due(_SWEEP, "") is None:
            self._timers.set(_SWEEP, "", self._clock.now() + DAY)

    def _due(self, _: str) -> None:
        for chat in self._with_checkpoints():
            if chat.updated < self._clock.now() - IDLE_DAYS * DAY and not self._chats.open_turn(chat.chat):
                self._checkpoints.forget(chat)
        self._timers.set(_SWEEP, "", self._clock.now() + DAY)
        self._tasks.spawn(self._sweep())

    def _with_checkpoints(self) -> list[Chat]:
        return self._chats.where(
            "chat IN (SELECT chat FROM checkpoints UNION SELECT chat FROM turns WHERE ended IS NULL)"
        )

    async def _sweep(self) -> None:
        async with self._sweeping:
            for path in [*self._home.glob("checkpoints/*"), *self._home.glob("agents/*/checkpoints")]:
                try:
                    await self._sweep_store(Store(path))
                except (Refusal, OSError) as error:
                    logger.warning("The checkpoints in %s were not swept: %s", path, error)

    async def _sweep_store(self, store: Store) -> None:
        """What goes is chosen and moved aside with no wait in between, so that no turn can begin on it."""
        chats = [
            chat for chat in self._with_checkpoints() if self._checkpoints.store_of(chat).path == store.path
        ]
        states = {self._checkpoints.snapshots_of(chat).state for chat in chats}
        unused = (
            [state for state in store.path.glob("folders/*") if state not in states]
            if chats
            else [store.path]
        )
        (bin := self._home / "checkpoints" / f"swept-{new_id()}").mkdir(parents=True)
        for path in unused:
            path.rename(bin / new_id())
        wanted = [last_snapshot(state) for state in states]
        for chat in chats:
            wanted += [id for each in self._checkpoints.of(chat.chat) for id in (each.before, each.after)]
            wanted += self._checkpoints.undos(chat.chat).values()
        await asyncio.to_thread(shutil.rmtree, bin, True)
        if chats:
            await store.collect(filter(None, wanted))
