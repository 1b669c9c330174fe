"""Keeps the machine from idling to sleep while a turn is in flight, and for a while after.

The hold is a child that reads our pipe, so it ends with the host however the host ends. Closing the lid still
sleeps.
"""

import logging
import shutil
import subprocess
import sys
from collections.abc import Mapping
from contextlib import suppress

import psutil

from lookout.chats.records import Chat, Turn
from lookout.store.database import Database
from lookout.store.events import Events
from lookout.store.settings import Settings
from lookout.store.timers import Timers
from lookout.system.clock import Clock

logger = logging.getLogger(__name__)

GRACE_SETTING, DEFAULT_GRACE_MINUTES = "awake_minutes", 60
LOW_BATTERY = 20
_BATTERY_EVERY = 60
_TIMER = "awake"
_INHIBITORS = {
    "darwin": ["caffeinate", "-i", "cat"],
    "linux": ["systemd-inhibit", "--what=idle", "--who=Lookout", "--why=Agents are at work", "cat"],
}


def battery_is_low() -> bool | None:
    """None on a machine that has no battery."""
    with suppress(OSError, AttributeError):
        if battery := psutil.sensors_battery():
            return not battery.power_plugged and battery.percent <= LOW_BATTERY
    return None


class Awake:
    def __init__(
        self,
        db: Database,
        settings: Settings,
        events: Events,
        clock: Clock,
        timers: Timers,
        environ: Mapping[str, str],
    ) -> None:
        self._db = db
        self._settings = settings
        self._events = events
        self._clock = clock
        self._timers = timers
        name, *arguments = _INHIBITORS.get(sys.platform, [""])
        program = (
            shutil.which(name, path=environ.get("PATH")) if environ.get("LOOKOUT_KEEP_AWAKE") != "0" else None
        )
        self._command = [program, *arguments] if program else None
        self._child: subprocess.Popen[bytes] | None = None
        self._working = False
        self._idle_since: float | None = None
        timers.on(_TIMER, lambda _: self.review())

    @property
    def available(self) -> bool:
        return self._command is not None

    @property
    def holding(self) -> bool:
        return self._child is not None and self._child.poll() is None

    @property
    def grace_minutes(self) -> int:
        return int(self._settings.get(GRACE_SETTING, DEFAULT_GRACE_MINUTES))

    def stirred(self, chat: Chat, turn: Turn) -> None:
        self.review()

    def review(self) -> None:
        """A turn that waits for an answer or a plan is not in flight."""
        if not self._command:
            return
        now = self._clock.now()
        working = bool(
            self._db.one(
                "SELECT 1 FROM turns INDEXED BY open_turns WHERE ended IS NULL AND state = 'running'"
            )
        )
        if self._working and not working:
            self._idle_since = now
        self._working = working
        until = (self._idle_since or 0) + self.grace_minutes * 60
        wanted, low = working or now < until, battery_is_low()
        looks = ([until] if wanted and not working else []) + (
            [now + _BATTERY_EVERY] if wanted and low is not None else []
        )
        if looks:
            self._timers.set(_TIMER, "", min(looks))
        self._hold(wanted and not low)

    async def close(self) -> None:
        self._hold(False)

    def _hold(self, wanted: bool) -> None:
        if wanted == self.holding:
            return
        if self._child:
            self._child.terminate()
            self._child.communicate()
            self._child = None
        if wanted and self._command:
            try:
                self._child = subprocess.Popen(
                    self._command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
                )
            except OSError as error:
                logger.warning("The machine can't be kept awake: %s", error)
        self._events.changed("awake")
