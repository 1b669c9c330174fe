"""Durable mail between machines: sent in the sender's transaction, acted on in the receiver's, once and in order.

A JetStream stream holds it while the receiver is off. The sender keeps it too, until the receiver's receipt comes
back, and posts it again whenever the plane may have lost it.
"""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Collection
from contextlib import suppress
from typing import TYPE_CHECKING

from lookout.plane.errors import plane_errors
from lookout.plane.link import Link
from lookout.plane.mailbox import Handler, Mailbox, Piece
from lookout.plane.subjects import sender_of
from lookout.store.database import Database
from lookout.store.settings import Settings
from lookout.system.errors import DISK_PROBE, Refusal
from lookout.system.shapes import Json

if TYPE_CHECKING:
    from nats.aio.msg import Msg
    from nats.js import JetStreamContext

logger = logging.getLogger(__name__)

STREAM = "lookout-mail"
MOST_WAITING = 64 * 1024 * 1024
"""Bytes for one machine, past which new work for it is refused. What settles earlier work always goes."""
MOST_COPIES = MOST_WAITING // 2
"""Past this a machine is left out of what it can do without, which keeps the rest of the room for its own mail."""
_KIND = "mail"
_STREAM_SEEN = "mail_stream"
_PLANE_KEEPS = 30 * 86400
_RECEIPT = 0
"""The number of a piece that is a receipt. It `follows` what was taken, and has a `part` if more is missing."""
_LONGEST_FETCH = 600
_BEFORE_POSTING_AGAIN = 2.0
_PATIENCE = 15


class Post:
    def __init__(self, db: Database, settings: Settings, link: Link) -> None:
        self._db = db
        self._settings = settings
        self._link = link
        self._me = link.membership.machine.id
        self._box = Mailbox(db)
        self._receipts: dict[str, bool] = {}
        """Those to send, each with whether something is missing."""
        self._removed: set[str] = set()
        self._stirred = asyncio.Event()
        self._arrived = asyncio.Event()
        self._queue: JetStreamContext.PullSubscription | None = None
        link.on_connected.append(self._open)
        link.while_connected += [self._collect, self._dispatch]
        link.on_online.append(self._post_again)
        link.on_changed.append(self._forget_removed)
        link.serve(_KIND, self._last_outstanding)

    def send(self, machine: str, kind: str, body: Json) -> None:
        self._box.add(machine, kind, body)
        self._db.after_commit(self._stirred.set)

    def broadcast(self, kind: str, body: Json) -> None:
        """To every other machine; so to none, from one that stands alone."""
        for member in self._link.members():
            if member.id != self._me:
                self.send(member.id, kind, body)

    def copy(self, kind: str, body: Json, needed_by: Collection[str] = (), room: int = MOST_COPIES) -> None:
        """Broadcast what only the machines `needed_by` can't do without."""
        for member in self._link.members():
            if member.id != self._me and (member.id in needed_by or self._box.size(member.id) < room):
                self.send(member.id, kind, body)

    def size(self, machine: str) -> int:
        return self._box.size(machine)

    def check_room(self, machine: str) -> None:
        if self._box.size(machine) >= MOST_WAITING:
            name = next((each.name for each in self._link.members() if each.id == machine), "that machine")
            raise Refusal(
                "too_many",
                f"{MOST_WAITING >> 20} MB of mail already waits for {name}, so this was not sent.",
                "Send it again once that machine is back.",
                retryAfter=300,
            )

    def on(self, kind: str, handler: Handler, returned: Handler | None = None) -> None:
        """`returned` runs at the sender, for mail to a machine that was removed before it took it."""
        self._box.handlers[kind] = handler
        if returned:
            self._box.returned[kind] = returned

    def waiting(self) -> dict[str, int]:
        """How many items each machine has yet to take."""
        return self._box.outstanding()

    async def level_with(self, machine: str) -> None:
        """Wait until what that machine has sent so far has been acted on here, unless it goes away first."""
        with suppress(Refusal, TimeoutError):
            async with asyncio.timeout(_PATIENCE):
                last = int(await self._link.request(machine, _KIND, b""))
                while self._box.taken(machine) < last:
                    await self._arrived.wait()

    async def _last_outstanding(self, sender: str, body: bytes) -> bytes:
        return b"%d" % self._box.last_outstanding(sender)

    async def _open(self) -> None:
        """Take what has waited, before this machine starts anything."""
        from nats.js.api import AckPolicy, ConsumerConfig
        from nats.js.errors import NotFoundError

        jetstream, is_new = self._link.jetstream, await self._find_stream()
        for machine in self.waiting():
            if is_new or self._link.online(machine):
                self._post_again(machine)
        # A new consumer is given at once what the last one was handed and never acknowledged.
        with suppress(NotFoundError):
            await jetstream.delete_consumer(STREAM, self._me)
        config = ConsumerConfig(
            durable_name=self._me,
            filter_subject=self._link.subjects_to_me(_KIND),
            ack_policy=AckPolicy.EXPLICIT,
        )
        waiting = (await jetstream.add_consumer(STREAM, config)).num_pending
        self._queue = await jetstream.pull_subscribe_bind(self._me, STREAM)
        for _ in range(waiting or 0):
            if not await self._take_one(_PATIENCE):
                break

    async def _find_stream(self) -> bool:
        """True unless it is the very one that this machine last posted to."""
        from nats.js.api import RetentionPolicy
        from nats.js.errors import NotFoundError

        jetstream = self._link.jetstream
        try:
            stream = await jetstream.stream_info(STREAM)
        except NotFoundError:
            stream = await jetstream.add_stream(
                name=STREAM,
                subjects=[self._link.subjects(_KIND)],
                retention=RetentionPolicy.WORK_QUEUE,
                max_age=_PLANE_KEEPS,
                num_replicas=self._link.replicas,
            )
        made = str(stream.created)[:19]
        if self._settings.get(_STREAM_SEEN) == made:
            return False
        self._settings.set(_STREAM_SEEN, made)
        return True

    async def _collect(self) -> None:
        while True:
            await self._take_one(_LONGEST_FETCH)

    async def _take_one(self, patience: float) -> bool:
        assert self._queue
        try:
            [message] = await self._queue.fetch(1, patience)
        except TimeoutError:
            return False
        await _with_room(lambda: self._take(message))
        await message.ack()
        return True

    async def _take(self, message: "Msg") -> None:
        sender = sender_of(message.subject)
        try:
            piece = Piece.unpacked(await self._link.open_from(sender, _KIND, message.data))
        except Refusal as refusal:
            logger.info("Mail from %s can't be opened: %s", sender, refusal.message)
            return self._owe_receipt(sender, missing=True)
        if piece.number != _RECEIPT:
            self._owe_receipt(sender, missing=not self._box.receive(sender, piece))
            self._arrived.set()
            self._arrived = asyncio.Event()
            return None
        self._box.acknowledged(sender, piece.follows)
        if piece.part:
            asyncio.get_running_loop().call_later(_BEFORE_POSTING_AGAIN, self._post_again, sender)
        return None

    def _owe_receipt(self, machine: str, *, missing: bool) -> None:
        self._receipts[machine] = missing or self._receipts.get(machine, False)
        self._stirred.set()

    async def _dispatch(self) -> None:
        while True:
            self._stirred.clear()
            await _with_room(self._post_all)
            await self._stirred.wait()

    async def _post_all(self) -> None:
        self._forget_removed()
        while item := self._box.next_to_post():
            for piece in self._box.pieces(item):
                await self._publish(item["machine"], piece)
            self._box.posted(item)
        while self._receipts:
            machine, missing = self._receipts.popitem()
            await self._publish(machine, Piece(_RECEIPT, self._box.taken(machine), missing, 1, b""))
        while self._removed:
            await self._clear_out(self._removed.pop())

    async def _publish(self, machine: str, piece: Piece) -> None:
        if any(member.id == machine for member in self._link.members()):
            sealed = self._link.seal_to(machine, _KIND, piece.packed())
            await self._link.jetstream.publish(self._link.subject(_KIND, machine), sealed, stream=STREAM)

    async def _clear_out(self, machine: str) -> None:
        with suppress(Refusal), plane_errors():
            await self._link.jetstream.purge_stream(STREAM, subject=self._link.subject(_KIND, machine))
            await self._link.jetstream.delete_consumer(STREAM, machine)

    def _post_again(self, machine: str) -> None:
        """Only for a machine that is there to take it, so that copies never pile up."""
        self._box.post_again(machine)
        self._stirred.set()

    def _forget_removed(self) -> None:
        for machine in self._box.correspondents() - {member.id for member in self._link.members()}:
            self._box.forget(machine)
            self._removed.add(machine)
            self._stirred.set()


async def _with_room(work: Callable[[], Awaitable[None]]) -> None:
    """A full disk holds mail up, and loses none."""
    while True:
        try:
            return await work()
        except Refusal as refusal:
            if refusal.code != "disk_full":
                raise
        await asyncio.sleep(DISK_PROBE)
