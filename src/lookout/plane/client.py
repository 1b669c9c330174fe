"""The NATS client, made to outlast a server's reload and to notice every end. Imported only when needed.

While nats-server 2.9 reloads its users, as it does when a machine joins or is removed, it turns away or loses
requests to JetStream's API for a moment. Messages, and writes to streams, get through.
"""

import asyncio
from contextlib import suppress
from typing import Any

from nats.aio.client import Client
from nats.aio.msg import Msg
from nats.errors import NoRespondersError

_API = "$JS.API."
_BUCKETS = "$KV."
_HARMLESS_TWICE = tuple(
    _API + each
    for each in (
        "INFO",
        "STREAM.INFO.",
        "STREAM.LIST",
        "STREAM.NAMES",
        "STREAM.CREATE.",
        "STREAM.MSG.GET.",
        "CONSUMER.INFO.",
        "CONSUMER.DURABLE.CREATE.",
    )
)
_UNAVAILABLE = b'"error":{"code":503'
_PAUSES = (0.02, 0.05, 0.2, 0.5, 1, 2)
_FIRST_WAIT = 1.0
_LONGEST_WAIT_FOR_ONE_TRY = 6.0


class SteadyClient(Client):
    def __init__(self, ended: asyncio.Event) -> None:
        super().__init__()
        self._ended = ended

    async def _close(self, status: int, do_cbs: bool = True) -> None:
        """The client's own first writes what is pending. On a broken link that raises or hangs, and tells nobody."""
        self._ended.set()
        self._pending, self._pending_data_size = [], 0
        await super()._close(status, do_cbs)

    async def request(
        self, subject: str, payload: bytes = b"", timeout: float = 0.5, *more: Any, **named: Any
    ) -> Msg:
        if subject.startswith(_BUCKETS):  # On a cluster, a new one takes no write until it has a leader.
            for pause in _PAUSES:
                with suppress(NoRespondersError):
                    return await super().request(subject, payload, timeout, *more, **named)
                await asyncio.sleep(pause)
        if not subject.startswith(_API):
            return await super().request(subject, payload, timeout, *more, **named)
        for pause in _PAUSES:
            with suppress(NoRespondersError):
                answer = await self._ask(subject, payload, timeout)
                if _UNAVAILABLE not in answer.data[:200]:
                    return answer
            await asyncio.sleep(pause)
        return await self._ask(subject, payload, timeout)

    async def _ask(self, subject: str, payload: bytes, timeout: float) -> Msg:
        if not subject.startswith(_HARMLESS_TWICE):
            return await super().request(subject, payload, min(timeout, _LONGEST_WAIT_FOR_ONE_TRY))
        wait = _FIRST_WAIT
        while wait < timeout:
            try:
                return await super().request(subject, payload, wait)
            except TimeoutError:
                wait *= 3
        return await super().request(subject, payload, timeout)
