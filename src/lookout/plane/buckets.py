"""Small shared records, on JetStream's key-value store.

The plane sees neither keys nor values: a key is hashed, and travels inside its sealed value. So a deletion is a
value too. One that is sealed again after a change of key remembers its revision, and nobody notices.
"""

import asyncio
import hmac
import logging
import struct
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import aclosing, suppress
from typing import TYPE_CHECKING, NamedTuple

from lookout.account.keys import AccountKeys
from lookout.plane.connection import Connection
from lookout.plane.dialing import Line
from lookout.plane.errors import PLANE_UNREACHABLE, plane_errors, plane_unreachable
from lookout.plane.membership import Membership
from lookout.plane.register import Register
from lookout.system.errors import Refusal

if TYPE_CHECKING:
    from nats.js.kv import KeyValue

logger = logging.getLogger(__name__)
PREFIX = "lookout-"
_HEAD = struct.Struct("!Q?I")
"""The revision that it had before it was sealed again, whether it is a deletion, and the key's length."""
_ROOM_FOR_HEADERS = 512
_PATIENCE = 20
"""Seconds that a listing waits for its next record."""


class Entry(NamedTuple):
    key: str
    value: bytes | None
    """None if it was deleted."""
    revision: int


class Bucket:
    """Every method refuses with `plane_unreachable` while the link is down."""

    def __init__(
        self,
        name: str,
        membership: Membership,
        account: AccountKeys,
        connection: Connection,
        register: Register,
    ) -> None:
        self._name = PREFIX + name
        self._membership = membership
        self._account = account
        self._connection = connection
        self._register = register
        self._opened: tuple[Line | None, KeyValue] | None = None

    async def get(self, key: str) -> tuple[bytes, int] | None:
        entry, _ = await self._current(key)
        return (entry.value, entry.revision) if entry and entry.value is not None else None

    async def items(self) -> dict[str, tuple[bytes, int]]:
        found = {entry.key: entry async for entry, _, _ in self._entries(follow=False)}
        return {key: (value, revision) for key, value, revision in found.values() if value is not None}

    async def put(self, key: str, value: bytes) -> int:
        store = await self._store()
        with plane_errors():
            return await store.put(self._slot(key), self._sealed(key, value))

    async def create(self, key: str, value: bytes) -> int | None:
        """The new revision, or None if the key has a value already."""
        await self._store()
        sealed, at = self._sealed(key, value), 0
        while not (revision := await self._swap(key, sealed, at)):
            entry, at = await self._current(key)
            if entry and entry.value is not None:
                return None
        return revision

    async def update(self, key: str, value: bytes | None, revision: int) -> int | None:
        """Compare-and-set: the new revision, or None if the key is no longer at `revision`."""
        await self._store()
        sealed, at = self._sealed(key, value), revision
        while not (written := await self._swap(key, sealed, at)):
            entry, at = await self._current(key)
            if entry is None or entry.revision != revision:
                return None
        return written

    async def delete(self, key: str, revision: int | None = None) -> bool:
        """False if there was nothing to delete, or if the key is no longer at `revision`."""
        if revision is not None:
            return await self.update(key, None, revision) is not None
        while found := await self.get(key):
            if await self.update(key, None, found[1]):
                return True
        return False

    async def watch(self) -> AsyncGenerator[Entry, None]:
        """What is there, then each change, for as long as the caller listens. It waits out a lost link."""
        connection, seen, salt = self._connection, dict[str, int](), ""
        while True:
            await connection.until(lambda: connection.connected)
            line = connection.line
            if salt != (salt := self._membership.roster.salt):
                seen.clear()
            try:
                async with aclosing(self._entries(follow=True)) as entries:
                    async for entry, _, _ in entries:
                        if seen.get(entry.key) != entry.revision:
                            seen[entry.key] = entry.revision
                            yield entry
            except Refusal as refusal:
                if refusal.code not in (PLANE_UNREACHABLE, "stands_alone"):
                    raise
            if line:
                line.ended.set()
            await connection.until(lambda: connection.line is not line)  # noqa: B023

    async def reseal(self) -> None:
        async for entry, at, sealed in self._entries(follow=False):
            if not self._account.is_current(sealed):
                await self._swap(entry.key, self._sealed(entry.key, entry.value, entry.revision), at)

    async def _entries(self, *, follow: bool) -> AsyncGenerator[tuple[Entry, int, bytes], None]:
        store = await self._store()
        line = self._connection.line
        if line is None:
            raise plane_unreachable()
        with plane_errors():
            watcher = await store.watch(">", inactive_threshold=30)
        try:
            async for found in _changes(line, watcher) if follow else _all_of(line, store, watcher):
                if entry := await self._open(found):
                    yield entry, found.revision or 0, found.value or b""
        finally:
            with suppress(Exception):
                await watcher.stop()  # type: ignore[no-untyped-call]

    async def _current(self, key: str) -> tuple[Entry | None, int]:
        """The entry, and the revision that the plane has it at."""
        from nats.js.errors import KeyNotFoundError

        store = await self._store()
        with plane_errors():
            try:
                found = await store.get(self._slot(key))
            except KeyNotFoundError as error:
                return None, error.entry.revision if error.entry else 0
        return await self._open(found), found.revision or 0

    async def _swap(self, key: str, sealed: bytes, at: int) -> int | None:
        from nats.js.errors import KeyWrongLastSequenceError

        store = await self._store()
        with plane_errors():
            try:
                return await store.update(self._slot(key), sealed, at)
            except KeyWrongLastSequenceError:
                return None

    async def _store(self) -> "KeyValue":
        from nats.js.errors import BucketNotFoundError

        await self._connection.settled()
        jetstream, line = self._connection.jetstream, self._connection.line
        if not self._opened or self._opened[0] is not line:
            with plane_errors():
                try:
                    store = await jetstream.key_value(self._name)
                except BucketNotFoundError:
                    replicas = self._membership.roster.plane.replicas
                    store = await jetstream.create_key_value(bucket=self._name, replicas=replicas)
            self._opened = line, store
        return self._opened[1]

    def _slot(self, key: str) -> str:
        salt = bytes.fromhex(self._membership.roster.salt)
        return hmac.digest(salt, f"{self._name} {key}".encode(), "sha256")[:16].hex()

    def _sealed(self, key: str, value: bytes | None, revision: int = 0) -> bytes:
        name = key.encode()
        plain = _HEAD.pack(revision, value is None, len(name)) + name + (value or b"")
        line = self._connection.line
        if line and len(plain) > (most := line.client.max_payload - _ROOM_FOR_HEADERS):
            raise Refusal(
                "too_large",
                f"The control plane takes at most {most >> 10} KB in one record.",
                "Make it smaller.",
            )
        return self._account.seal(f"{self._name} {self._slot(key)}", plain)

    async def _open(self, found: "KeyValue.Entry") -> Entry | None:
        if not found.value:
            return None
        await self._register.learn_key_of(found.value)
        try:
            plain = self._account.open(f"{self._name} {found.key}", found.value)
        except Refusal as refusal:
            logger.warning("A record in %s is ignored: %s", self._name, refusal.message)
            return None
        revision, deleted, length = _HEAD.unpack_from(plain)
        key, value = plain[_HEAD.size : _HEAD.size + length], plain[_HEAD.size + length :]
        return Entry(key.decode(), None if deleted else value, revision or found.revision or 0)


async def _changes(line: Line, watcher: "KeyValue.KeyWatcher") -> AsyncIterator["KeyValue.Entry"]:
    while True:
        if found := await line.unless_ended(anext(watcher)):
            yield found


async def _all_of(
    line: Line, store: "KeyValue", watcher: "KeyValue.KeyWatcher"
) -> AsyncIterator["KeyValue.Entry"]:
    """The client's own mark of the end can come before the first record, or never if a write overtakes the
    listing. So the end is when there are as many keys as the stream counts."""
    seen: set[str] = set()
    reached = 0
    with plane_errors():
        while (state := (await store.status()).stream_info.state).messages > len(seen):
            if reached >= state.last_seq:  # The count is off, as it can be after a crash of the server.
                return
            while reached < state.last_seq:
                if found := await asyncio.wait_for(line.unless_ended(anext(watcher)), _PATIENCE):
                    seen.add(found.key)
                    reached = found.revision or reached
                    yield found
