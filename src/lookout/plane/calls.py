"""Requests and streams between machines, over plain NATS messages. Nothing here is stored or tried again.

Each frame is sealed with a key that only its two machines have. It names both their sessions and is numbered, so
one that is replayed does nothing, and one that is lost fails the calls that it may have belonged to.
"""

import logging
import struct
from collections.abc import AsyncGenerator, AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from itertools import count
from typing import TYPE_CHECKING

from lookout.plane.channel import Channel, Frame
from lookout.plane.connection import Connection
from lookout.plane.errors import PLANE_UNREACHABLE, unreachable
from lookout.plane.membership import Membership
from lookout.plane.presence import Presence
from lookout.plane.protocol import mismatch
from lookout.plane.register import Register
from lookout.plane.subjects import sender_of, subject
from lookout.system.errors import Refusal, explain
from lookout.system.tasks import Tasks

if TYPE_CHECKING:
    from nats.aio.msg import Msg

logger = logging.getLogger(__name__)
Handler = Callable[[str, bytes], Awaitable[bytes]]
StreamHandler = Callable[[str, bytes], AsyncIterator[bytes]]

_HEAD = struct.Struct("!8s8sQqB?")
"""The sender's session, the receiver's, the frame's number, the call's, the kind, and whether it opens the call.
A call's number is positive at the machine that made it, and negative at the other."""


class Calls:
    def __init__(
        self,
        membership: Membership,
        connection: Connection,
        register: Register,
        presence: Presence,
        tasks: Tasks,
    ) -> None:
        self._membership = membership
        self._connection = connection
        self._register = register
        self._presence = presence
        self._tasks = tasks
        self._numbers = count(1)
        self._channels: dict[str, dict[int, Channel]] = {}
        self._sent: dict[bytes, int] = {}
        self._received: dict[bytes, int] = {}
        self.handlers: dict[str, Handler] = {}
        self.stream_handlers: dict[str, StreamHandler] = {}

    async def open(self) -> None:
        assert self._connection.line
        self._sent.clear()
        self._received.clear()
        to_me = subject("call", self._membership.machine.id)
        await self._connection.line.client.subscribe(to_me, cb=self._on_frame)

    async def request(self, machine: str, topic: str, body: bytes) -> bytes:
        async with self._call(machine, topic, body) as channel:
            return await channel.read() or b""

    async def stream(self, machine: str, topic: str, body: bytes) -> AsyncGenerator[bytes, None]:
        async with self._call(machine, topic, body) as channel:
            while (message := await channel.read()) is not None:
                yield message

    def drop(self, machine: str) -> None:
        """End every call to and from a machine. It is told, in case it is there after all."""
        for channel in self._channels.pop(machine, {}).values():
            channel.fail(self._away(machine, "went offline before it answered"))
            self._hang_up(channel)

    @asynccontextmanager
    async def _call(self, machine: str, topic: str, body: bytes) -> AsyncIterator[Channel]:
        if not self._presence.session_of(machine):
            await self._connection.settled()
        member = self._membership.roster.named(machine)
        if refusal := mismatch(member.name, member.protocol, self._membership.machine.name):
            raise refusal
        if not (session := self._presence.session_of(member.id)):
            raise self._away(member.id, "is offline")
        number = next(self._numbers)
        channel = self._channel(member.id, session, number)
        try:
            await channel.write(topic.encode() + b"\n" + body)
            yield channel
        finally:
            if self._channels.get(member.id, {}).pop(number, None) and not channel.finished:
                self._hang_up(channel)

    def _channel(self, machine: str, theirs: bytes, number: int) -> Channel:
        mine, opens = self._presence.session, number > 0

        async def send(kind: Frame, body: bytes) -> None:
            nonlocal opens
            if mine != self._presence.session or not self._connection.line:
                raise self._away(machine, "went offline before it answered")
            sent = self._sent.get(theirs, 0) + 1
            head = _HEAD.pack(mine, theirs, sent, -number, kind, opens and kind != Frame.FAIL)
            sealed = self._membership.seal_to(machine, "call", head + body)
            self._sent[theirs], opens = sent, False
            try:
                await self._presence.send("call", machine, sealed)
            except Refusal:
                raise self._away(machine, "can't be reached") from None

        channel = self._channels.setdefault(machine, {})[number] = Channel(send)
        return channel

    def _hang_up(self, channel: Channel) -> None:
        async def tell() -> None:
            with suppress(Refusal):
                await channel.refuse(unreachable(self._membership.machine.name, "lost its link for a moment"))

        self._tasks.spawn(tell())

    def _away(self, machine: str, why: str) -> Refusal:
        place = self._membership.place
        member = place.roster.member(machine) if place else None
        if not member:
            return unreachable("That machine", "is no longer one of yours")
        if not self._connection.connected:
            why = f"can't be reached, as {self._membership.machine.name} has no link to the control plane"
        return unreachable(member.name, why)

    async def _on_frame(self, message: "Msg") -> None:
        sender = sender_of(message.subject)
        try:
            await self._register.learn_key_of(message.data)
            if not self._membership.roster.member(sender):
                await self._register.read()
            plain = self._membership.open_from(sender, "call", message.data)
        except Refusal as refusal:
            logger.info("A message from the machine %s was dropped: %s", sender, refusal.message)
            if refusal.code == PLANE_UNREACHABLE and self._connection.line:
                self._connection.line.ended.set()  # Or its sender would wait for ever.
            return
        theirs, mine, sent, number, kind, opens = _HEAD.unpack_from(plain)
        before = self._received.get(theirs, 0)
        if mine != self._presence.session or sent <= before or not self._presence.hear(sender, theirs):
            return
        self._received[theirs] = sent
        if sent != before + 1:
            self.drop(sender)
        if opens:
            opened = self._channel(sender, theirs, number)
            opened.serving = self._tasks.spawn(self._serve(sender, opened))
            opened.serving.add_done_callback(lambda _: self._forget(sender, number, opened))
        if channel := self._channels.get(sender, {}).get(number):
            channel.take(Frame(kind), plain[_HEAD.size :])

    def _forget(self, machine: str, number: int, channel: Channel) -> None:
        if self._channels.get(machine, {}).get(number) is channel:
            del self._channels[machine][number]

    async def _serve(self, sender: str, channel: Channel) -> None:
        try:
            topic, _, body = (await channel.read() or b"").partition(b"\n")
            await self._answer(sender, topic.decode(), body, channel)
        except Exception as error:
            if not isinstance(error, Refusal):
                logger.exception("A call from another machine failed")
            with suppress(Refusal):
                await channel.refuse(explain(error))

    async def _answer(self, sender: str, topic: str, body: bytes, channel: Channel) -> None:
        here = self._membership.machine.name
        if handler := self.handlers.get(topic):
            await channel.write(await handler(sender, body), last=True)
            return
        if topic not in self.stream_handlers:
            raise Refusal(
                "incompatible_version",
                f"The Lookout on {here} is too old to do that.",
                f"Run `lookout upgrade` on {here}.",
            )
        messages = self.stream_handlers[topic](sender, body)
        try:
            async for message in messages:
                await channel.write(message)
        finally:
            if isinstance(messages, AsyncGenerator):
                await messages.aclose()
        await channel.end()
