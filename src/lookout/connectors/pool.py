"""The open connections: started when needed, closed when idle, and tried less and less often while they fail."""

import asyncio
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial

from lookout.chats.records import Chat
from lookout.connectors.connection import Connection, Dialer
from lookout.connectors.connector import Connector, Result, ToolCall
from lookout.connectors.keys import Keys
from lookout.connectors.listings import Listing, Listings, Offer, SessionLost, Trouble, Unreachable
from lookout.connectors.seams import Stamp
from lookout.connectors.sites import Site
from lookout.store.database import Database
from lookout.store.timers import Timers
from lookout.system.clock import Clock
from lookout.system.patience import awake_time, first_of, within
from lookout.system.redactor import Redactor
from lookout.system.tasks import Tasks

START_SECONDS = 90
SILENT_SECONDS = 300
"""How long a call may go with neither an answer nor word of its progress."""
IDLE_SECONDS = 900
MOST_IDLE = 24
DELAYS = (0, 10, 30, 90, 300, 900)
"""Seconds before the next try, after each failure in a row."""
_STEADY_SECONDS = 120
"""A connection that lasted this long ended a run of failures."""
_IDLE = "connector_idle"


@dataclass(frozen=True)
class _Failing:
    times: int
    until: float
    trouble: Trouble


class Pool:
    def __init__(
        self,
        db: Database,
        clock: Clock,
        timers: Timers,
        tasks: Tasks,
        redactor: Redactor,
        keys: Keys,
        listings: Listings,
        dialer: Dialer,
    ) -> None:
        self._db = db
        self._clock = clock
        self._timers = timers
        self._tasks = tasks
        self._redactor = redactor
        self._keys = keys
        self._listings = listings
        self._dialer = dialer
        self._open: dict[Hashable, Connection] = {}
        """Those that take new calls, least recently used first."""
        self._holding: dict[Connection, asyncio.Task[None]] = {}
        """Those too that are only finishing their calls."""
        self._failing: dict[str, dict[Hashable, _Failing]] = {}
        timers.on(_IDLE, lambda id: self._retire_all(lambda each: each.id == id and not each.calls))

    async def connect(self, connector: Connector, site: Site) -> Connection:
        """The connection, which may still be starting. Raises `Unreachable` between tries."""
        connection = Connection(connector, site, await self._keys.filled(connector), self._clock.now())
        slot = (connector.key, site, _settings(connection))
        if found := self._open.pop(slot, None):
            self._open[slot] = found
            return found
        failing = self._failing.get(connector.key, {}).get(_attempt(connection))
        if failing and failing.until > self._clock.now():
            raise Unreachable(failing.trouble)
        self._retire_all(lambda each: (each.connector.key, each.site) == (connector.key, site))
        for oldest in [each for each in self._open.values() if each.session and not each.calls][:-MOST_IDLE]:
            self._retire(oldest)
        self._open[slot] = connection
        self._holding[connection] = task = self._tasks.spawn(self._hold(connection))
        task.add_done_callback(lambda _: self._ended(connection))
        self._rest(connection)
        return connection

    def is_starting(self, connector: Connector) -> bool:
        return any(each.connector.key == connector.key and not each.session for each in self._open.values())

    async def call(self, call: ToolCall, site: Site, stamp: Stamp) -> Result:
        try:
            return await self._call(call, site, stamp)
        except SessionLost:
            return await self._call(call, site, stamp)

    def reset(self, key: str) -> None:
        """Its next use connects afresh, at once. Calls that are under way finish."""
        self._listings.doubt(key)
        self.close(key)

    def close(self, key: str) -> None:
        self._failing.pop(key, None)
        self._db.after_commit(partial(self._retire_all, lambda each: each.connector.key == key))

    async def stopping(self, chat: Chat) -> None:
        if own := [each for each in self._holding if each.site.chat == chat.chat]:
            for connection in own:
                connection.stuck = True
                self._retire(connection, now=True)
            await asyncio.wait([self._holding[each] for each in own], timeout=5)

    async def _call(self, call: ToolCall, site: Site, stamp: Stamp) -> Result:
        connection = await self.connect(call.connector, site)
        with self._using(connection):
            await asyncio.shield(connection.settled)
            if connection.trouble or not connection.session:
                raise Unreachable(connection.trouble or "It was closed as it started.")
            try:
                result = await self._answer(connection, call, stamp)
            except SessionLost:
                self._retire(connection)
                raise
            except Unreachable as error:
                self._fail(connection, error.trouble)
                raise
        self._failing.get(call.connector.key, {}).pop(_attempt(connection), None)
        return result

    async def _answer(self, connection: Connection, call: ToolCall, stamp: Stamp) -> Result:
        heard = awake_time(self._clock)

        def progress(words: str) -> None:
            nonlocal heard
            heard = awake_time(self._clock)
            call.use.progress(words + "\n")

        assert connection.session
        asking = asyncio.ensure_future(connection.session.call(call.tool, call.arguments, stamp, progress))
        try:
            while not asking.done():
                if (left := heard + SILENT_SECONDS - awake_time(self._clock)) <= 0:
                    raise Unreachable(f"It timed out: there was no answer in {SILENT_SECONDS // 60} minutes.")
                await first_of(self._clock, [asking], left)
            return asking.result()
        finally:
            if asking.cancel() and connection.program:  # Only its end is sure to stop the work.
                connection.stuck = True
                self._retire(connection)

    async def _hold(self, connection: Connection) -> None:
        known = self._listings.get(connection.connector, connection.site.place)
        protocol = known.offer.protocol if known and known.offer and known.at else None
        offered = partial(self._offered, connection)
        holding = asyncio.ensure_future(connection.hold(self._dialer, protocol, offered))
        try:
            if not await within(self._clock, [holding, connection.settled], START_SECONDS):
                said = (
                    f" It said: {words}"
                    if connection.program and (words := connection.program.last_words)
                    else ""
                )
                connection.stuck = True
                self._fail(
                    connection,
                    Trouble(message=f"It timed out: it gave no tools in {START_SECONDS} seconds.{said}"),
                )
                return
            await asyncio.shield(holding)
            if self._clock.now() - connection.began > _STEADY_SECONDS and connection.session:
                self._failing.get(connection.connector.key, {}).pop(_attempt(connection), None)
                if not connection.calls:  # It left while idle, and is started again when it is needed.
                    return
            if connection.trouble:
                self._fail(connection, connection.trouble)
        finally:
            while holding.cancel():  # Its goodbye to a server that is deaf is cut short too.
                with suppress(asyncio.CancelledError):
                    await asyncio.wait([holding], timeout=5)

    def _offered(self, connection: Connection, offer: Offer) -> None:
        connector, place = connection.connector, connection.site.place
        if connection in self._open.values():
            offer = Offer.model_validate(self._redactor.json(offer.model_dump()))
            known = self._listings.get(connector, place)
            if known and known.offer and known.offer == offer:
                if connection.settled.done() and known.at > self._clock.now() - _STEADY_SECONDS:
                    return
                offer = known.offer
            listing = Listing(fingerprint=connector.fingerprint, offer=offer, at=self._clock.now())
            self._listings.put(connector.key, place, listing)

    def _fail(self, connection: Connection, trouble: Trouble) -> None:
        connector, place, now = connection.connector, connection.site.place, self._clock.now()
        connection.trouble = trouble = trouble.model_copy(
            update={"message": self._redactor.text(trouble.message), "agent": connection.site.agent}
        )
        if connection not in self._open.values():
            return
        self._retire(connection)
        failing = self._failing.setdefault(connector.key, {})
        times = before.times + 1 if (before := failing.get(_attempt(connection))) else 1
        failing[_attempt(connection)] = _Failing(times, now + DELAYS[min(times, len(DELAYS)) - 1], trouble)
        known = self._listings.get(connector, place)
        offer = known.offer if known and trouble.state != "not_for_chats" else None
        self._listings.put(
            connector.key,
            place,
            Listing(fingerprint=connector.fingerprint, offer=offer, trouble=trouble, at=now),
        )

    @contextmanager
    def _using(self, connection: Connection) -> Iterator[None]:
        connection.calls += 1
        try:
            yield
        finally:
            connection.calls -= 1
            if connection in self._open.values():
                self._rest(connection)
            else:
                self._retire(connection)

    def _rest(self, connection: Connection) -> None:
        self._timers.set(_IDLE, connection.id, self._clock.now() + IDLE_SECONDS)

    def _retire_all(self, chosen: Callable[[Connection], bool]) -> None:
        for connection in [each for each in self._open.values() if chosen(each)]:
            self._retire(connection)

    def _retire(self, connection: Connection, *, now: bool = False) -> None:
        self._open = {slot: each for slot, each in self._open.items() if each is not connection}
        if (
            (now or not connection.calls)
            and (task := self._holding.get(connection))
            and not task.cancelling()
        ):
            task.cancel()

    def _ended(self, connection: Connection) -> None:
        del self._holding[connection]
        self._retire(connection)
        if not connection.settled.done():
            connection.settled.set_result(None)


def _settings(connection: Connection) -> str:
    return connection.filled.entry.model_dump_json()


def _attempt(connection: Connection) -> Hashable:
    """What a failure counts against. A new key, or another project, gets a try of its own."""
    return (connection.site.place, _settings(connection))
