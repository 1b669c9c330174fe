"""When items are synced, and what came of it. None of this runs on a machine that stands alone."""

import asyncio
import logging
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

from lookout.plane.errors import PLANE_UNREACHABLE
from lookout.plane.link import Link
from lookout.store.events import CHANGES, Change, Events
from lookout.store.settings import Settings
from lookout.store.timers import Timers
from lookout.sync.agreements import Agreements
from lookout.sync.items import Clash, Items
from lookout.sync.kind import Kind
from lookout.sync.versions import Version, Versions
from lookout.system.clock import Clock
from lookout.system.errors import Refusal, explain

logger = logging.getLogger(__name__)
EVERY = 120
"""Seconds between looks at the files, which may be edited by hand."""
_SYNC = "sync"
_LAST = "synced_at"
_ASKING = "asking"
"""Beside the items, the bucket has the ids of each machine's clashes, so that any window can ask about them."""


@dataclass
class Outcome:
    clashes: list[Clash] = field(default_factory=list)
    failures: dict[str, str] = field(default_factory=dict)
    """Why not, by the item's title."""


class Rounds:
    def __init__(
        self,
        events: Events,
        settings: Settings,
        clock: Clock,
        timers: Timers,
        link: Link,
        agreements: Agreements,
        versions: Versions,
        items: Items,
        kinds: Sequence[Kind],
    ) -> None:
        self._events = events
        self._settings = settings
        self._clock = clock
        self._timers = timers
        self._link = link
        self._agreements = agreements
        self._versions = versions
        self._items = items
        self._kinds = kinds
        self._due: set[Kind] = set()
        self._woken = asyncio.Event()
        self._running = asyncio.Lock()
        self.outcomes: dict[Kind, Outcome] = {}
        self.on_clashes: list[Callable[[list[Clash]], None]] = []
        """Given those of one kind whose items did not clash in the round before."""
        self.on_settled: list[Callable[[Kind], None]] = []
        """Told of a kind in which nothing waits for the user, the first time after a start too."""
        timers.on(_SYNC, lambda _: self.soon(kinds))

    @property
    def last(self) -> float | None:
        at: float | None = self._settings.get(_LAST)
        return at

    def asking(self) -> dict[str, list[str]]:
        """The ids of the clashes on each machine."""
        return {machine: (each.value or "").split() for machine, each in self._versions.of(_ASKING).items()}

    def soon(self, kinds: Iterable[Kind]) -> None:
        self._due.update(kinds)
        if self._due:
            self._woken.set()

    async def now(self) -> None:
        await self._items.read_account()
        await self._round(self._kinds)
        self._events.changed(_SYNC)

    async def work(self) -> None:
        self.soon(self._kinds)  # For what changed before anything listened.
        while True:
            await self._woken.wait()
            self._woken.clear()
            due, self._due = self._due, set()
            await self._round([kind for kind in self._kinds if kind in due])

    async def follow_account(self) -> None:
        async for name in self._versions.news():
            self.soon(kind for kind in self._kinds if kind.name == name)
            if name == _ASKING:
                self._events.changed(_SYNC)

    async def follow_machine(self) -> None:
        while True:
            try:
                with self._events.subscribe(CHANGES, Change) as changes:
                    while True:
                        changed = {each.kind for each in await changes.batch() if isinstance(each, Change)}
                        self.soon(kind for kind in self._kinds if changed.intersection(kind.changes))
            except Refusal:  # It fell behind.
                self.soon(self._kinds)

    def forget_the_account(self) -> None:
        for kind in self._kinds:
            self._agreements.forget(kind.name)
            self._tell(kind, Outcome())
        self._versions.clear()
        self.outcomes.clear()
        self._settings.set(_LAST, None)
        self._timers.cancel(_SYNC, "")
        self._events.changed(_SYNC)

    async def _round(self, kinds: Sequence[Kind]) -> None:
        async with self._running:
            for kind in kinds:
                outcome = await self._level(kind)
                if outcome != self.outcomes.get(kind):
                    self._tell(kind, outcome)
                    self.outcomes[kind] = outcome
                    self._events.changed(_SYNC)
            await self._tell_of_clashes()
            if len(kinds) == len(self._kinds):
                self._timers.set(_SYNC, "", self._clock.now() + EVERY)
                self._note_the_time()

    async def _level(self, kind: Kind) -> Outcome:
        outcome = Outcome()
        try:
            names = await self._items.uneven(kind)
        except Exception as error:
            return Outcome(failures={kind.page.capitalize(): _why(error)})
        for name in names:
            try:
                if clash := await self._items.level(kind, name):
                    outcome.clashes.append(clash)
            except Exception as error:
                outcome.failures[kind.title(name)] = _why(error)
            await asyncio.sleep(0)
        if len(names) > len(outcome.clashes) + len(outcome.failures):
            self._note_the_time()
        return outcome

    def _tell(self, kind: Kind, now: Outcome) -> None:
        if now == Outcome():
            for settled in self.on_settled:
                settled(kind)
        known = {clash.name for clash in self.outcomes.get(kind, Outcome()).clashes}
        if new := [clash for clash in now.clashes if clash.name not in known]:
            for listener in self.on_clashes:
                listener(new)

    async def _tell_of_clashes(self) -> None:
        me = self._link.membership.machine.id
        ids = " ".join(clash.id for each in self.outcomes.values() for clash in each.clashes)
        if ((told := self._versions.get(_ASKING, me)).value or "") != ids:
            await self._versions.write(_ASKING, me, Version(value=ids, by=me), told)

    def _note_the_time(self) -> None:
        self._settings.set(_LAST, self._clock.now())
        self._events.changed(_SYNC)


def _why(error: Exception) -> str:
    """One item's trouble doesn't hold up the rest, but the plane's ends the round."""
    refusal = explain(error)
    if refusal.code in (PLANE_UNREACHABLE, "stands_alone"):
        raise error
    if refusal.code == "internal":
        logger.error("An item could not be synced", exc_info=error)
    return refusal.message
