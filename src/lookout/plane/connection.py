"""Keeps a joined machine connected, and knows whether it has caught up with what happened while it was away."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from lookout.account.keys import AccountKeys
from lookout.plane.credentials import sign_in_with
from lookout.plane.dialing import NOT_ADMITTED, Line, Route, dial, load_client
from lookout.plane.errors import PLANE_UNREACHABLE, plane_errors, plane_unreachable
from lookout.plane.membership import Membership
from lookout.system.errors import Refusal, explain
from lookout.system.tasks import Tasks, cancel_surely

if TYPE_CHECKING:
    from nats.js import JetStreamContext

logger = logging.getLogger(__name__)
Step = Callable[[], Awaitable[None]]
Job = Callable[[], Coroutine[Any, Any, None]]

GRACE = 4.0
"""Seconds of failing to connect, after which a machine goes on with its own work."""
SILENCE = 25.0
"""Seconds without a sign of life, after which a link or a machine counts as gone."""
_REFUSALS_THAT_MEAN_REMOVED = 3
_LONGEST_CATCHING_UP = 60.0
_JETSTREAM_PATIENCE = 20.0


class Connection:
    def __init__(self, membership: Membership, account: AccountKeys, tasks: Tasks) -> None:
        self._membership = membership
        self._account = account
        self._tasks = tasks
        self._keeping: asyncio.Task[None] | None = None
        self._redial = asyncio.Event()
        self._moved = asyncio.Event()
        self._caught_up = False
        self._given_up = False
        self._awake_at = 0.0
        self.line: Line | None = None
        self.connected = False
        self.problem: Refusal | None = None
        self.local_address: Callable[[], str | None] = lambda: None
        """Where the plane listens, if it runs on this machine."""
        self.local_start: asyncio.Task[None] | None = None
        """Starts the plane on this machine. The first dial waits for it."""
        self.opening: list[Step] = []
        """The link's own steps on a new line, before it counts as connected."""
        self.on_connected: list[Step] = []
        self.while_connected: list[Job] = []
        self.on_lost: list[Callable[[], None]] = []
        self.on_caught_up: list[Callable[[], None]] = []
        self.on_changed: list[Callable[[], None]] = []

    def start(self) -> None:
        """Connect, or connect anew, now."""
        self._given_up, self.problem = False, None
        self._redial.set()
        if self.line:
            self.line.ended.set()
        if self._membership.place and not self._keeping:
            self._caught_up = False
            self._keeping = self._tasks.spawn(self._keep())

    def stop(self) -> None:
        if self._keeping:
            self._keeping.cancel()
        self._keeping, self.problem, self.connected = None, None, False
        self._catch_up()

    @property
    def caught_up(self) -> bool:
        if self._membership.place is None:
            return True
        self._notice_suspend()
        return self._caught_up

    def tick(self) -> None:
        """Called every few seconds while connected, so that a longer gap shows that the machine slept."""
        self._notice_suspend()
        self._awake_at = time.time()

    def _notice_suspend(self) -> None:
        if self.connected and self.line and time.time() - self._awake_at > SILENCE:
            self._caught_up = False
            self.line.ended.set()

    @property
    def jetstream(self) -> "JetStreamContext":
        if self.line is None:
            self._membership.held()
            raise plane_unreachable()
        return self.line.client.jetstream(timeout=_JETSTREAM_PATIENCE)

    async def until(self, wanted: Callable[[], object]) -> None:
        """Wait for a state of the connection."""
        while not wanted():
            await self._moved.wait()

    async def settled(self) -> None:
        """Wait out the first moments of connecting, rather than refuse a call that came just too soon."""
        await self.until(lambda: self.connected or self._given_up or self.problem or not self._keeping)

    async def _keep(self) -> None:
        lost_at, refused = time.monotonic(), 0
        while True:
            self._redial.clear()
            try:
                await self._hold(await dial(await self._route()))
                lost_at, refused = time.monotonic(), 0
            except Exception as error:
                problem = explain(error)
                if not self.problem or self.problem.message != problem.message:
                    logger.warning("%s", problem.message, exc_info=problem.code == "internal")
                    self.problem = problem
                    self._changed()
                refused = refused + 1 if problem.code == NOT_ADMITTED else 0
            place, away = self._membership.held(), time.monotonic() - lost_at
            if refused >= _REFUSALS_THAT_MEAN_REMOVED and place.admitted and place.roster.plane.pin:
                self._membership.leave("The control plane no longer lets it in")
                return
            if away >= GRACE and not self._given_up:
                self._given_up = True
                self._catch_up()
            with suppress(TimeoutError):
                await asyncio.wait_for(self._redial.wait(), 10 if away > 120 else min(0.1 + away / 4, 2))

    async def _route(self) -> Route:
        await asyncio.gather(self._account.ready(), load_client())
        if self.local_start:
            await asyncio.wait([self.local_start], timeout=SILENCE)
            self.local_start = None
        membership = self._membership
        place = membership.held()
        plane, only = place.roster.plane, place.via or self.local_address()
        return Route(
            [only] if only else plane.addresses,
            membership.machine.id,
            plane.pin,
            place.authority,
            {"nkeys_seed_str": membership.identity.nats_seed}
            if plane.pin
            else sign_in_with(membership.credentials),
        )

    async def _hold(self, line: Line) -> None:
        """Use a line until it ends."""
        self.line, earlier = line, self.problem
        using = self._tasks.spawn(self._use(line))
        try:
            await line.ended.wait()
            if not self.connected:
                fresh = self.problem if self.problem is not earlier else None
                raise fresh or plane_unreachable("it hung up")
            logger.info("The link to the control plane has ended")
        finally:
            cancel_surely(using)
            if self.connected:
                self._caught_up = False
            self.line, self.connected = None, False
            for hook in self.on_lost:
                hook()
            self._changed()
            await line.close()

    async def _use(self, line: Line) -> None:
        try:
            with plane_errors():
                for step in self.opening:
                    await step()
        except Exception as error:
            self.problem = explain(error)
            logger.warning("%s", self.problem.message, exc_info=self.problem.code == "internal")
            line.ended.set()
            return
        logger.info("Connected to the control plane at %s", line.address)
        self._awake_at = time.time()
        self.connected, self.problem, self._given_up, self._caught_up = True, None, False, False
        self._changed()
        overdue = asyncio.get_running_loop().call_later(_LONGEST_CATCHING_UP, self._catch_up)
        try:
            for step in self.on_connected:
                await self._run(step, line)
        finally:
            overdue.cancel()
        self._catch_up()
        await asyncio.gather(*(self._run(job, line) for job in self.while_connected), return_exceptions=True)

    async def _run(self, step: Step, line: Line) -> None:
        """A step that can't reach the plane ends the line, so that it runs again on the next."""
        try:
            with plane_errors():
                await step()
        except Exception as error:
            if not isinstance(error, Refusal) or error.code != PLANE_UNREACHABLE:
                logger.exception("%s failed on the link", step)
                return
            logger.warning("%s", error.message)
            await asyncio.sleep(1)
            line.ended.set()
            await asyncio.Future()

    def _catch_up(self) -> None:
        if not self._caught_up:
            self._caught_up = True
            run_each(self.on_caught_up)
        self._changed()

    def _changed(self) -> None:
        self._moved.set()
        self._moved = asyncio.Event()
        run_each(self.on_changed)


def run_each(hooks: list[Callable[..., None]], *arguments: object) -> None:
    """One feature's fault must not end the link for all."""
    for hook in hooks:
        try:
            hook(*arguments)
        except Exception:
            logger.exception("%s failed on the link", hook)
