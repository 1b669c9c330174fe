"""One connection, from its start to its end. A task of its own holds it, so that no turn's end or stop can tear it."""

import asyncio
import os
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from lookout.connectors.connector import Connector
from lookout.connectors.keys import Filled
from lookout.connectors.lifting import tells_of_a_credential
from lookout.connectors.listings import Offer, Trouble, Unreachable
from lookout.connectors.seams import ConnectorSeams, NeedsSignIn, Remote
from lookout.connectors.sites import Site
from lookout.system.environment import Environment
from lookout.system.errors import explain
from lookout.system.ids import new_id
from lookout.system.processes import Processes
from lookout.system.program import Program
from lookout.system.redactor import Redactor

if TYPE_CHECKING:
    from lookout.connectors.wire.session import Session

_FIRST_MODERN_VERSION = "2026"
_BETWEEN_LISTINGS = 0.2
"""Seconds. A server that says its tools changed whenever it is asked for them must not keep the host busy."""


class Dialer:
    def __init__(
        self, environment: Environment, processes: Processes, redactor: Redactor, seams: ConnectorSeams
    ) -> None:
        self._environment = environment
        self._processes = processes
        self._redactor = redactor
        self._seams = seams

    @asynccontextmanager
    async def dial(self, connection: "Connection", *, handshake: bool) -> AsyncIterator["Session"]:
        await asyncio.to_thread(import_module, "lookout.connectors.wire.session")
        from lookout.connectors.wire.session import Session

        session, entry = Session(self._seams.credentials, connection.changed.set), connection.filled.entry
        if entry.url:
            remote = Remote(connection.connector, connection.site.agent, entry.url, connection.filled.keyed)
            async with session.remote(remote, entry.headers, handshake=handshake):
                yield session
            return
        program = connection.program = await self._start(connection)
        program.exited.add_done_callback(lambda _: connection.changed.set())
        try:
            async with session.local(program, handshake=handshake):
                yield session
        finally:
            await program.close(gently=not connection.stuck)

    async def _start(self, connection: "Connection") -> Program:
        """It is someone else's program, so it gets no credential that the user didn't give it."""
        entry, site = connection.filled.entry, connection.site
        inherited = await self._environment.for_commands()
        env = {
            name: value for name, value in inherited.items() if not tells_of_a_credential(name)
        } | entry.env
        command = os.path.expanduser(entry.command or "")  # noqa: PTH111  (pathlib raises on an unknown ~user)
        folder = Path(site.folder or "", os.path.expanduser(entry.cwd or ""))  # noqa: PTH111
        try:
            return Program(self._processes, self._redactor, [command, *entry.args], env, folder, site.chat)
        except OSError as error:
            hint = " Install it, or give its full path." if error.filename == command else ""
            raise Unreachable(f"It can't start: {error.filename}: {error.strerror}.{hint}") from None


class Connection:
    def __init__(self, connector: Connector, site: Site, filled: Filled, began: float) -> None:
        self.id = new_id()
        self.began = began
        self.connector = connector
        self.site = site
        self.filled = filled
        self.session: Session | None = None
        self.program: Program | None = None
        self.trouble: Trouble | None = None
        self.settled: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        """Done once it is ready, or has failed to be."""
        self.changed = asyncio.Event()
        """Its tools changed, or its process ended."""
        self.calls = 0
        self.stuck = False
        """It may be deaf, so it isn't waited for when it is closed."""

    async def hold(self, dialer: Dialer, protocol: str | None, on_offer: Callable[[Offer], None]) -> None:
        """Until cancelled, or until there is `trouble`. `protocol` is what the server spoke last time."""
        # Some older programs die of the newer generation's first request, and some ignore it.
        older = protocol is not None and protocol < _FIRST_MODERN_VERSION
        for handshake in (older, not older):
            try:
                async with dialer.dial(self, handshake=handshake) as session:
                    await self._serve(session, on_offer)
            except Exception as error:
                self.trouble = _trouble_of(error)
            died = self.program is not None and self.program.ended_by_itself
            if self.session or not (older or died) or (self.trouble and self.trouble.state != "cant_connect"):
                return

    async def _serve(self, session: "Session", on_offer: Callable[[Offer], None]) -> None:
        following = asyncio.ensure_future(session.follow())
        try:
            while True:
                self.changed.clear()
                if self.program and self.program.exited.done():
                    raise Unreachable(self.program.ending)
                offer = await session.offer()
                self.session, self.trouble = session, None
                on_offer(offer)
                with suppress(asyncio.InvalidStateError):
                    self.settled.set_result(None)
                await asyncio.sleep(_BETWEEN_LISTINGS)
                await self.changed.wait()
        finally:
            following.cancel()


def _trouble_of(error: Exception) -> Trouble:
    if isinstance(error, Unreachable):
        return error.trouble
    if isinstance(error, NeedsSignIn):
        return Trouble(state="needs_sign_in", message=error.message, way=error.way)
    refusal = explain(error)
    return Trouble(message=f"{refusal.message} {refusal.next}")
