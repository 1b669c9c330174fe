"""The one HTTP client behind every adapter. It signs a request, and turns any fault of the connection
into a `ModelFailure`. It follows no redirect, which could carry a key elsewhere."""

import asyncio
import ssl
from collections.abc import AsyncGenerator
from contextlib import aclosing, suppress

import httpx2

import lookout
from lookout.models import failures
from lookout.models.endpoint import Endpoint
from lookout.models.model import ModelFailure

CONNECT_SECONDS = 20
DRAIN_SECONDS = 1
LARGEST_ANSWER = 64 * 1024 * 1024
_KEY_HEADERS = ("authorization", "x-api-key", "x-goog-api-key")
_DROPPED = (httpx2.RemoteProtocolError, httpx2.ReadError, httpx2.WriteError)
_BROKEN = (httpx2.RequestError, ssl.SSLError)


class Transport:
    """Slow to make: do that off the event loop."""

    def __init__(self, stall_seconds: float) -> None:
        self._stall_seconds = stall_seconds
        self._timeout = httpx2.Timeout(stall_seconds, connect=CONNECT_SECONDS).as_dict()
        self._client = httpx2.AsyncClient(
            limits=httpx2.Limits(max_connections=None, max_keepalive_connections=200, keepalive_expiry=60),
            # A proxy from the environment can't reach this machine's own servers.
            mounts=dict.fromkeys(("all://localhost", "all://127.0.0.1", "all://[::1]")),
        )

    async def close(self) -> None:
        await self._client.aclose()

    async def request(self, endpoint: Endpoint, url: str, body: bytes | None = None) -> "Answer":
        headers = {"user-agent": f"lookout/{lookout.__version__}", "content-type": "application/json"}
        if endpoint.api == "anthropic":
            headers["anthropic-version"] = "2023-06-01"
        method = "GET" if body is None else "POST"
        return await self.send(endpoint, httpx2.Request(method, url, headers=headers, content=body))

    async def send(self, endpoint: Endpoint, request: httpx2.Request) -> "Answer":
        """The caller closes the answer."""
        for name in _KEY_HEADERS:
            request.headers.pop(name, None)
        request.headers.update(endpoint.credentials())
        reused = True

        async def trace(event: str, details: object) -> None:
            nonlocal reused
            reused = reused and not event.endswith("connect_tcp.started")

        request.extensions = {"timeout": self._timeout, "trace": trace}
        try:
            try:
                response = await self._client.send(request, stream=True)
            except _DROPPED:
                if not reused:
                    raise
                # The server closed a kept connection just as we took it up, so it never saw the request.
                response = await self._client.send(request, stream=True)
        except _BROKEN as error:
            raise _broken(endpoint, error, self._stall_seconds) from None
        return Answer(endpoint, response, self._stall_seconds)


class Answer:
    def __init__(self, endpoint: Endpoint, response: httpx2.Response, stall_seconds: float) -> None:
        self.endpoint = endpoint
        self.status = response.status_code
        self.headers = {name: value for name, value in response.headers.items() if name != "set-cookie"}
        self._response = response
        self._stall_seconds = stall_seconds
        self.chunks = self._chunks()

    async def _chunks(self) -> AsyncGenerator[bytes, None]:
        size = 0
        try:
            async with aclosing(self._response.aiter_bytes()) as chunks:
                async for chunk in chunks:
                    if (size := size + len(chunk)) > LARGEST_ANSWER:
                        words = f"Its answer went on past {LARGEST_ANSWER >> 20} MB."
                        raise failures.failure("rejected", self.endpoint, words, self.headers)
                    yield chunk
        except _BROKEN as error:
            raise _broken(self.endpoint, error, self._stall_seconds) from None

    async def read(self) -> bytes:
        return b"".join([chunk async for chunk in self.chunks])

    async def drain(self) -> None:
        """Read on past the last event: only a connection that was read to its end is used again."""
        with suppress(TimeoutError, ModelFailure):
            async with asyncio.timeout(DRAIN_SECONDS):
                await self.read()

    def cut_short(self) -> ModelFailure:
        words = "The stream ended before the reply was complete."
        return failures.failure("network", self.endpoint, words, self.headers)

    async def aclose(self) -> None:
        await self._response.aclose()


def _broken(endpoint: Endpoint, error: Exception, stall_seconds: float) -> ModelFailure:
    if isinstance(error, httpx2.ReadTimeout | httpx2.WriteTimeout):
        return failures.failure("stalled", endpoint, f"No data came for {stall_seconds:g} seconds.")
    if isinstance(error, httpx2.ConnectTimeout):
        return failures.failure("network", endpoint, f"No connection in {CONNECT_SECONDS} seconds.")
    return failures.unreachable(endpoint, error)
