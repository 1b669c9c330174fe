"""The user's time zone, on a machine that they don't sit at.

The latest zone that they chose, on any machine, holds on all. Without one, a machine with a desktop goes by its
own, and a server by that of a machine with a desktop; or, if its own is UTC, by any other.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import cache

from lookout.machines.directory import Directory
from lookout.store import zone
from lookout.store.events import Events
from lookout.store.settings import Settings
from lookout.system.clock import Clock
from lookout.system.errors import Refusal
from lookout.system.shapes import Json

SUBJECT = "zone"
_CHOICE = "time_zone_choice"
_NOWHERE = ("UTC", "Etc/UTC")


class SharedZone:
    def __init__(
        self,
        settings: Settings,
        events: Events,
        clock: Clock,
        directory: Directory,
        has_desktop: Callable[[], bool],
    ) -> None:
        self._settings = settings
        self._events = events
        self._directory = directory
        self._clock = clock
        self._has_desktop = cache(has_desktop)
        self._merged: dict[str, Json] = {}

    def known(self) -> Json:
        """With the time of a choice that was made here."""
        choice: Json = self._settings.get(_CHOICE, {"chosen": None, "at": 0})
        if (chosen := self._settings.get(zone.SETTING)) != choice["chosen"]:
            choice = {"chosen": chosen, "at": max(self._clock.now(), choice["at"] + 0.001)}
            self._settings.set(_CHOICE, choice)
        return choice | {"own": zone.machine_zone().key, "desktop": self._has_desktop()}

    def merge(self) -> None:
        if (heard := self._directory.about(SUBJECT)) == self._merged:
            return
        self._merged, mine = dict(heard), self.known()
        everyone = [mine, *(heard[machine] for machine in sorted(heard))]
        latest = max(everyone, key=lambda each: (each["at"], each["chosen"] or ""))
        nearest = max(
            everyone, key=lambda each: (each["desktop"], not mine["desktop"] and each["own"] not in _NOWHERE)
        )
        with suppress(Refusal):  # This machine's zone data may be older than the other's.
            wanted = {
                zone.SETTING: latest["chosen"] and zone.zone_named(latest["chosen"]).key,
                _CHOICE: {"chosen": latest["chosen"], "at": latest["at"]},
                zone.BORROWED: None if nearest is mine else zone.zone_named(nearest["own"]).key,
            }
            for setting, value in wanted.items():
                if self._settings.get(setting) != value:
                    self._settings.set(setting, value)
                    self._events.changed("zone")
