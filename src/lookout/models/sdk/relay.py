"""Carries an SDK's requests over our own transport, and watches what comes back.

Failures, headers and the end of a stream are read from the wire, so they mean the same for every
format, whatever an SDK makes of them.
"""

import json
from collections.abc import AsyncIterator, Callable
from contextvars import ContextVar
from dataclasses import dataclass

import httpx2

from lookout.models import failures
from lookout.models.endpoint import Endpoint
from lookout.models.model import ModelFailure
from lookout.models.sdk.splicing import Splice
from lookout.models.sse import DONE, EventReader
from lookout.models.transport import Answer, Transport
from lookout.system.shapes import Json

_FRAMING = ("content-encoding", "content-length", "transfer-encoding")


@dataclass
class Exchange(httpx2.AsyncByteStream):
    """One request, and its answer's body as the SDK reads it."""

    endpoint: Endpoint
    ending_of: Callable[[Json], str | None]
    splice: Splice
    answer: Answer | None = None
    failure: ModelFailure | None = None
    ending: str | None = None

    async def __aiter__(self) -> AsyncIterator[bytes]:
        assert self.answer
        reader = EventReader()
        try:
            async for chunk in self.answer.chunks:
                yield self._watched(reader.feed(chunk), self.answer)
            yield self._watched(reader.finish(), self.answer)
        except ModelFailure as failure:
            # Once the reply has ended, a lost connection takes nothing from it.
            if self.ending is None or failure.kind not in ("network", "stalled"):
                self.failure = failure
                raise
        if self.ending is None:
            self.failure = self.answer.cut_short()
            raise self.failure

    def _watched(self, events: list[Json], answer: Answer) -> bytes:
        """The events in their plainest form: an SDK may choke on the comments that gateways add."""
        lines = []
        for event in events:
            if failures.is_error(event):
                raise failures.answered(self.endpoint, 200, event, answer.headers)
            self.ending = self.ending or self.ending_of(event)
            if event is not DONE:
                name = f"event: {event['type']}\n" if "type" in event else ""
                lines.append(f"{name}data: {json.dumps(event)}\n\n")
        return "".join(lines).encode(errors="replace")

    async def aclose(self) -> None:
        if self.answer:
            await self.answer.aclose()


EXCHANGE: ContextVar[Exchange] = ContextVar("exchange")


class Relay(httpx2.AsyncBaseTransport):
    def __init__(self, transport: Transport) -> None:
        self._transport = transport

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        exchange = EXCHANGE.get()
        await exchange.aclose()
        exchange.failure = exchange.ending = None
        del request.headers["content-length"]
        whole = exchange.splice.whole(await request.aread())
        request = httpx2.Request(request.method, request.url, headers=request.headers, content=whole)
        try:
            answer = exchange.answer = await self._transport.send(exchange.endpoint, request)
            headers = {name: value for name, value in answer.headers.items() if name not in _FRAMING}
            if answer.status == 200:
                return httpx2.Response(200, headers=headers, stream=exchange)
            body = await answer.read()
        except ModelFailure as failure:
            exchange.failure = failure
            raise
        exchange.failure = failures.answered(exchange.endpoint, answer.status, body, answer.headers)
        # The library mends some refusals by itself, such as stale signed thinking.
        # It must not see a redirect.
        return httpx2.Response(max(answer.status, 400), headers=headers, content=body)
