"""Which machines are there. Each says so every few seconds, and NATS tells at once when a message has no taker.

A machine takes a new session with each connection, which is how the others know that its calls are gone.
"""

import asyncio
import json
import os
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from lookout.account.keys import AccountKeys
from lookout.plane.connection import SILENCE, Connection, run_each
from lookout.plane.errors import plane_errors, plane_unreachable
from lookout.plane.membership import Membership
from lookout.plane.register import Register
from lookout.plane.subjects import DISCONNECTS, EVERYONE, sender_of, subject
from lookout.system.errors import Refusal
from lookout.system.tasks import Tasks

if TYPE_CHECKING:
    from nats.aio.msg import Msg

BEAT = 5.0
SESSION_BYTES = 8
_ROLL_CALL = 3.0


@dataclass
class Peer:
    session: bytes = b""
    heard: float | None = None
    """None while it is away."""
    past: set[bytes] = field(default_factory=set)


class Presence:
    def __init__(
        self,
        membership: Membership,
        account: AccountKeys,
        connection: Connection,
        register: Register,
        tasks: Tasks,
    ) -> None:
        self._membership = membership
        self._account = account
        self._connection = connection
        self._register = register
        self._tasks = tasks
        self._me = membership.machine.id
        self._peers: dict[str, Peer] = {}
        self._awaited: set[str] = set()
        self._all_answered = asyncio.Event()
        self._beating: asyncio.Task[None] | None = None
        self.session = b""
        self.on_online: list[Callable[[str], None]] = []
        self.on_offline: list[Callable[[str], None]] = []

    def session_of(self, machine: str) -> bytes | None:
        peer = self._peers.get(machine)
        return peer.session if peer and peer.heard is not None else None

    async def open(self) -> None:
        """Call the roll, so that it is known who is there before anything is asked of them."""
        assert self._connection.line
        client, roster = self._connection.line.client, self._membership.roster
        self.session = os.urandom(SESSION_BYTES)
        await client.subscribe(subject("here", EVERYONE), cb=self._on_beat)
        await client.subscribe(subject("here", self._me), cb=self._on_beat)
        await client.subscribe(subject("gone", self._me), cb=self._on_no_taker)
        if roster.plane.pin:
            await client.subscribe(DISCONNECTS, cb=self._on_disconnect)
        self._beating = self._tasks.spawn(self._keep_beating())
        self._awaited = {member.id for member in roster.members} - {self._me}
        self._all_answered.clear()
        for machine in list(self._awaited):
            await self._beat(machine, asks=True)
        if self._awaited:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._all_answered.wait(), _ROLL_CALL)

    def close(self) -> None:
        if self._beating:
            self._beating.cancel()
        self._beating = None
        for machine in list(self._peers):
            self._lose(machine)
        self._peers.clear()

    def follow_roster(self) -> None:
        """Drop whoever was removed."""
        place = self._membership.place
        for machine in list(self._peers):
            if not place or not place.roster.member(machine):
                self._lose(machine)

    def hear(self, machine: str, session: bytes) -> bool:
        """Take note of a sign of life. False if it comes from a connection that has since been replaced."""
        peer = self._peers.setdefault(machine, Peer())
        if session in peer.past:
            return False
        if session != peer.session:
            self._lose(machine)
            peer.past.add(peer.session)
            peer.session = session
        was_away, peer.heard = peer.heard is None, time.monotonic()
        if was_away:
            self._answered(machine)
            run_each(self.on_online, machine)
        return True

    async def send(self, kind: str, to: str, sealed: bytes) -> None:
        if not (line := self._connection.line):
            raise plane_unreachable()
        with plane_errors():
            if_no_taker = "" if to == EVERYONE else subject("gone", self._me, to)
            await line.client.publish(subject(kind, to, self._me), sealed, reply=if_no_taker)

    async def _keep_beating(self) -> None:
        while True:
            await asyncio.sleep(BEAT)
            self._connection.tick()
            await self._beat(EVERYONE)
            for machine, peer in list(self._peers.items()):
                if peer.heard is not None and time.monotonic() - peer.heard > SILENCE:
                    self._lose(machine)

    async def _beat(self, to: str, *, asks: bool = False) -> None:
        with suppress(Refusal):
            beat = {"session": self.session.hex(), "roster": self._membership.roster.generation, "asks": asks}
            await self.send("here", to, self._account.seal(f"here {self._me}", json.dumps(beat).encode()))

    async def _on_beat(self, message: "Msg") -> None:
        sender = sender_of(message.subject)
        if sender == self._me:
            return
        with suppress(Refusal):
            await self._register.learn_key_of(message.data)
            beat = json.loads(self._account.open(f"here {sender}", message.data))
            if beat["roster"] > self._membership.roster.generation:
                await self._register.read()
            if not self._membership.roster.member(sender):
                return
            if beat["asks"] or beat["roster"] < self._membership.roster.generation:
                await self._beat(sender)
            if self._account.is_current(message.data):
                self.hear(sender, bytes.fromhex(beat["session"]))

    async def _on_no_taker(self, message: "Msg") -> None:
        self._answered(sender_of(message.subject))
        self._lose(sender_of(message.subject))

    async def _on_disconnect(self, message: "Msg") -> None:
        """It may be an old connection that ended, so ask."""
        machine = json.loads(message.data).get("client", {}).get("name")
        if self.session_of(machine):
            await self._beat(machine, asks=True)

    def _answered(self, machine: str) -> None:
        self._awaited.discard(machine)
        if not self._awaited:
            self._all_answered.set()

    def _lose(self, machine: str) -> None:
        if self.session_of(machine):
            self._peers[machine].heard = None
            run_each(self.on_offline, machine)
