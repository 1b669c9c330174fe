"""What features use of the plane. It is always there, and does nothing until this machine joins one.

All that crosses it is sealed with the account key, and whoever receives a call knows which machine made it.
"""

import asyncio
from collections.abc import AsyncGenerator, Callable
from contextlib import suppress
from typing import TYPE_CHECKING

from lookout.account.keys import AccountKeys
from lookout.plane.buckets import PREFIX, Bucket
from lookout.plane.calls import Calls, Handler, StreamHandler
from lookout.plane.connection import Connection, run_each
from lookout.plane.errors import plane_errors
from lookout.plane.membership import Membership
from lookout.plane.presence import Presence
from lookout.plane.register import Register
from lookout.plane.roster import Member
from lookout.plane.subjects import subject
from lookout.store.events import Events
from lookout.system.errors import Refusal
from lookout.system.tasks import Tasks

if TYPE_CHECKING:
    from nats.js import JetStreamContext

_BEFORE_RESEALING = 1.0


class Link:
    def __init__(self, membership: Membership, account: AccountKeys, events: Events, tasks: Tasks) -> None:
        self._account = account
        self._events = events
        self._tasks = tasks
        self._me = membership.machine.id
        self._buckets: dict[str, Bucket] = {}
        self.membership = membership
        self.connection = connection = Connection(membership, account, tasks)
        self.register = Register(membership, account, connection)
        self._presence = presence = Presence(membership, account, connection, self.register, tasks)
        self._calls = Calls(membership, connection, self.register, presence, tasks)

        self.on_connected = connection.on_connected
        """Run in order on each new connection. `caught_up` waits for them."""
        self.while_connected = connection.while_connected
        """Started after those, and cancelled when the connection ends."""
        self.on_caught_up = connection.on_caught_up
        self.on_online = presence.on_online
        """Another machine has come, or come back: maybe before this one counts as `connected`."""
        self.on_changed: list[Callable[[], None]] = []
        """The members, who is online, or the link's own state. The change kind is `link`."""
        self.on_joined: list[Callable[[bool], None]] = []
        """Run in the transaction that joins another machine's plane, with whether this one is to run agents."""
        self.on_left: list[Callable[[], None]] = []
        """This machine has left, or was removed."""

        connection.opening += [self.register.open, self._calls.open, presence.open]
        connection.while_connected.append(self._reseal)
        connection.on_lost.append(presence.close)
        connection.on_changed.append(self._changed)
        presence.on_offline += [self._calls.drop, self._changed]
        presence.on_online.append(self._changed)
        membership.on_changed += [presence.follow_roster, self._changed]
        membership.on_left += [connection.stop, lambda: run_each(self.on_left)]
        account.on_changed.append(self._key_changed)

    @property
    def joined(self) -> bool:
        return self.membership.place is not None

    @property
    def connected(self) -> bool:
        return self.connection.connected

    @property
    def caught_up(self) -> bool:
        """False from start-up or a lost link until `on_connected` has run, or the plane has proved unreachable.
        Work that starts by itself waits for it. A machine that stands alone has always caught up."""
        return self.connection.caught_up

    def members(self) -> list[Member]:
        """Every machine of the account, this one included. Empty while it stands alone."""
        place = self.membership.place
        return place.roster.members if place else []

    def online(self, machine: str) -> bool:
        return machine == self._me or self._presence.session_of(machine) is not None

    async def request(self, machine: str, topic: str, body: bytes) -> bytes:
        """Waits as long as the other machine is there, and cancels its handler if the caller goes. Raises the
        handler's refusal, or `lookout_unreachable`."""
        return await self._calls.request(machine, topic, body)

    def serve(self, topic: str, handler: Handler) -> None:
        self._calls.handlers[topic] = handler

    def stream(self, machine: str, topic: str, body: bytes) -> AsyncGenerator[bytes, None]:
        """In order, and no faster than it is read. Close it to stop the other end."""
        return self._calls.stream(machine, topic, body)

    def serve_stream(self, topic: str, handler: StreamHandler) -> None:
        self._calls.stream_handlers[topic] = handler

    def bucket(self, name: str) -> Bucket:
        if name not in self._buckets:
            self._buckets[name] = Bucket(name, self.membership, self._account, self.connection, self.register)
        return self._buckets[name]

    @property
    def jetstream(self) -> "JetStreamContext":
        """Of the present connection, so don't keep it. Use it inside `plane_errors()`."""
        return self.connection.jetstream

    @property
    def replicas(self) -> int:
        return self.membership.roster.plane.replicas

    def subject(self, kind: str, to: str) -> str:
        return subject(kind, to, self._me)

    def subjects_to_me(self, kind: str) -> str:
        return subject(kind, self._me)

    def subjects(self, kind: str) -> str:
        return subject(kind)

    def seal_to(self, machine: str, purpose: str, plain: bytes) -> bytes:
        """Only that machine can open it, and it can tell that this one sealed it."""
        return self.membership.seal_to(machine, purpose, plain)

    async def open_from(self, sender: str, purpose: str, sealed: bytes) -> bytes:
        """Refuses with `unknown_machine` if the sender has been removed."""
        if not self._account.knows(sealed) or not self.membership.roster.member(sender):
            await self.register.read()
        return self.membership.open_from(sender, purpose, sealed)

    async def _reseal(self) -> None:
        """Seal every bucket with the current key. Each machine sees to it, so it is done whichever of them fails."""
        key = self._account.key_id
        if self.membership.held().resealed != key:
            with plane_errors():
                streams = await self.jetstream.streams_info()
            for name in (stream.config.name or "" for stream in streams):
                if name.startswith(f"KV_{PREFIX}"):
                    await self.bucket(name.removeprefix(f"KV_{PREFIX}")).reseal()
            self.membership.note(resealed=key)

    def _key_changed(self) -> None:
        async def reseal() -> None:
            """After a pause, in which the plane reloads its users."""
            while self.connected:
                await asyncio.sleep(_BEFORE_RESEALING)
                with suppress(Refusal):
                    await self._reseal()
                    return

        if self.connected and self.joined:
            self._tasks.spawn(reseal())

    def _changed(self, machine: str = "") -> None:
        self._events.changed("link")
        run_each(self.on_changed)
