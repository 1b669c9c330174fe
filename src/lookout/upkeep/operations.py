"""Stopping, restarting and backing up the host, and how long it keeps the machine awake."""

import asyncio
import time
from pathlib import Path

from pydantic import Field

from lookout.operations.caller import ANYONE, ONLY_YOU, Caller
from lookout.operations.definition import Input, operation
from lookout.projects.places import full_path
from lookout.store.events import Events
from lookout.store.settings import Settings
from lookout.system.clock import Clock
from lookout.system.errors import Refusal
from lookout.system.shapes import Shape
from lookout.upkeep.awake import GRACE_SETTING, Awake, battery_is_low
from lookout.upkeep.draining import Draining


class ShutDown(Input):
    wait: float = Field(
        0, ge=0, le=86400, description="Seconds to wait for each turn to finish the step that it is in."
    )


class Restart(ShutDown):
    wait: float = Field(
        600, ge=0, le=86400, description="Seconds to wait for each turn to finish the step that it is in."
    )


class GoingDown(Shape):
    cut_off: int = Field(description="How many turns were still in the middle of a step. They resume too.")


class MakeBackup(Input):
    to: str | None = Field(
        None, description="The full path of a new file, or of a folder. `backups/` by default."
    )


class Backup(Shape):
    path: str
    size: int


class SetWakefulness(Input):
    minutes: int = Field(ge=0, le=480, description="How long to stay awake after the last turn.")


class Wakefulness(Shape):
    available: bool = Field(description="This machine has `caffeinate` or `systemd-inhibit`.")
    holding: bool = Field(description="It is being kept awake now.")
    battery_low: bool
    minutes: int


class UpkeepOperations:
    def __init__(
        self, home: Path, settings: Settings, events: Events, clock: Clock, draining: Draining, awake: Awake
    ) -> None:
        self._home = home
        self._settings = settings
        self._events = events
        self._clock = clock
        self._draining = draining
        self._awake = awake
        self.stop_asked = asyncio.Event()
        self.comes_back = False

    def stop_for_good(self) -> None:
        """For a signal, which outranks a restart that is waiting."""
        self.comes_back = False
        self.stop_asked.set()

    @operation(ONLY_YOU, receipt=False)
    async def shut_down(self, caller: Caller, given: ShutDown) -> GoingDown:
        """Stop the host. Turns in flight go on when it next starts, which a system service sees to at once."""
        self.comes_back = False
        return await self._go_down(given.wait)

    @operation(ONLY_YOU, receipt=False)
    async def restart(self, caller: Caller, given: Restart) -> GoingDown:
        """Restart the host at a safe point, with the environment that it has. Turns go on by themselves."""
        self.comes_back = True
        return await self._go_down(given.wait)

    async def _go_down(self, wait: float) -> GoingDown:
        cut_off = await self._draining.drain(wait)
        asyncio.get_running_loop().call_later(0.05, self.stop_asked.set)  # Once the answer is on its way.
        return GoingDown(cut_off=cut_off)

    @operation(ONLY_YOU)
    async def backup(self, caller: Caller, given: MakeBackup) -> Backup:
        """Write the running host's state to one file, keys included. Worktrees and logs are left out."""
        from lookout.upkeep.archive import write_backup

        now = self._clock.now()
        target = full_path(given.to) if given.to else self._home / "backups"
        if not given.to or target.is_dir():
            target /= time.strftime("lookout-%Y%m%d-%H%M%S.tar.gz", time.localtime(now))
        if target.exists():
            raise Refusal("file_exists", f"{target} is there already.", "Name another file.")
        if given.to and not target.parent.is_dir():
            raise Refusal("missing_folder", f"{target.parent} doesn't exist.", "Make the folder first.")
        await asyncio.to_thread(write_backup, self._home, target, now)
        return Backup(path=str(target), size=target.stat().st_size)

    @operation(ANYONE, reads=True)
    def wakefulness(self, caller: Caller, given: Input) -> Wakefulness:
        """Whether the host keeps this machine from sleeping, and for how long after the last turn."""
        awake = self._awake
        return Wakefulness(
            available=awake.available,
            holding=awake.holding,
            battery_low=bool(battery_is_low()),
            minutes=awake.grace_minutes,
        )

    @operation(ONLY_YOU)
    def set_wakefulness(self, caller: Caller, given: SetWakefulness) -> Wakefulness:
        """Set how long this machine stays awake after the last turn, so that you can reply."""
        self._settings.set(GRACE_SETTING, given.minutes)
        self._awake.review()
        self._events.changed("awake")
        return self.wakefulness(caller, given)
