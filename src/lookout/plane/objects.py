"""A large thing on its way between two machines, kept in an object store of its own.

It goes in numbered parts, so neither side holds more than one in memory, and a lost link costs only that one.
The caller seals it.
"""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import TYPE_CHECKING, TypeVar

from lookout.plane.errors import PLANE_UNREACHABLE, in_words, plane_errors, plane_unreachable
from lookout.plane.link import Link
from lookout.system.errors import Refusal

if TYPE_CHECKING:
    from nats.js import JetStreamContext

PART = 4 << 20
KEPT_FOR = 7 * 86400
_CHUNK = 256 << 10
_PART_PATIENCE = 300
_BETWEEN_TRIES = 0.5
_NO_ROOM = {10002, 10023, 10027, 10028, 10047, 10077}
"""JetStream's codes for a limit on storage or on streams."""

Result = TypeVar("Result")


async def patiently(link: Link, attempt: Callable[[], Awaitable[Result]]) -> Result:
    """Try again for as long as the plane is away."""
    while True:
        await link.connection.until(lambda: link.connected or not link.joined)
        try:
            return await attempt()
        except Refusal as refusal:
            if refusal.code != PLANE_UNREACHABLE:
                raise
        await asyncio.sleep(_BETWEEN_TRIES)


class Parcel:
    """Every method refuses with `plane_unreachable` while the link is down, and may be called again."""

    def __init__(self, link: Link, name: str) -> None:
        self._link = link
        self._name = name

    async def create(self) -> None:
        """Empty, whatever an earlier try left."""
        await self.delete()
        replicas = self._link.replicas
        await self._use(
            lambda stores: stores.create_object_store(self._name, ttl=KEPT_FOR, replicas=replicas)
        )

    async def put(self, number: int, part: bytes) -> None:
        from nats.js.api import ObjectMeta, ObjectMetaOptions

        async def put(stores: "JetStreamContext") -> None:
            meta = ObjectMeta(options=ObjectMetaOptions(max_chunk_size=_CHUNK))
            await (await stores.object_store(self._name)).put(str(number), part, meta)

        await self._use(put)

    async def get(self, number: int) -> bytes:
        async def get(stores: "JetStreamContext") -> bytes | None:
            return (await (await stores.object_store(self._name)).get(str(number))).data

        if not (part := await self._use(get)):
            raise _gone()
        return part

    async def delete(self) -> None:
        from nats.js.errors import NotFoundError

        async def delete(stores: "JetStreamContext") -> None:
            with suppress(NotFoundError):
                await stores.delete_object_store(self._name)

        await self._use(delete)

    async def _use(self, work: Callable[["JetStreamContext"], Awaitable[Result]]) -> Result:
        from nats.js.errors import APIError, NotFoundError

        stores, line = self._link.jetstream, self._link.connection.line
        assert line
        with plane_errors():
            try:
                async with asyncio.timeout(_PART_PATIENCE):
                    result = await line.unless_ended(work(stores))
            except NotFoundError:
                raise _gone() from None
            except APIError as error:
                if error.err_code not in _NO_ROOM:
                    raise
                raise Refusal(
                    "plane_full",
                    f"The control plane has no room for it ({in_words(error)}).",
                    "Free some space on the plane's machine, or export the agent to a file and import that.",
                ) from error
        if line.ended.is_set():  # A download that was cut off returns what it had.
            raise plane_unreachable()
        return result


def _gone() -> Refusal:
    return Refusal(
        "parcel_gone",
        f"The control plane no longer holds what was sent. It keeps that for {KEPT_FOR // 86400} days.",
        "Send it again.",
    )
