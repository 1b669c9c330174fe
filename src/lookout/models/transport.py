"""The one HTTP client behind every adapter. It signs a request, and turns any fault of the connection
into a `ModelFailure`. It follows no redirect, which could carry a key elsewhere."""

import asyncio
import importlib
import ssl
from collections.abc import AsyncGenerator
from contextlib import aclosing, suppress
from functools import lru_cache
from urllib.request import getproxies

import httpx2

import lookout
from lookout.models import failures
from lookout.models.connections import CONNECT_SECONDS, DROPPED, IDLE_SECONDS, Connections
from lookout.models.endpoint import Endpoint
from lookout.models.model import ModelFailure

DRAIN_SECONDS = 1
LARGEST_ANSWER = 64 * 1024 * 1024
_KEY_HEADERS = ("authorization", "x-api-key", "x-goog-api-key")
_BROKEN = (httpx2.RequestError, ssl.SSLError)
_parsed_url = lru_cache(maxsize=64)(httpx2.URL)


class Transport:
    """Slow to make: do that off the event loop."""

    def __init__(self, stall_seconds: float) -> None:
        self._stall_seconds = stall_seconds
        self._direct = Connections(stall_seconds)
        self._proxied = _Proxied(stall_seconds) if getproxies().keys() & {"http", "https", "all"} else None

    async def close(self) -> None:
        self._direct.close()
        if self._proxied:
            await self._proxied.client.aclose()

    async def request(self, endpoint: Endpoint, url: str, body: bytes | None = None) -> "Answer":
        headers = {"user-agent": f"lookout/{lookout.__version__}", "content-type": "application/json"}
        if endpoint.api == "anthropic":
            headers["anthropic-version"] = "2023-06-01"
        method = "GET" if body is None else "POST"
        return await self.send(
            endpoint, httpx2.Request(method, _parsed_url(url), headers=headers, content=body)
        )

    async def send(self, endpoint: Endpoint, request: httpx2.Request) -> "Answer":
        """The caller closes the answer."""
        for name in _KEY_HEADERS:
            request.headers.pop(name, None)
        request.headers.update(endpoint.credentials())
        # A proxy can't reach this machine's own servers.
        way = self._proxied if self._proxied and not endpoint.is_loopback else self._direct
        try:
            response = await way.send(request)
        except _BROKEN as error:
            raise _broken(endpoint, error, self._stall_seconds) from None
        return Answer(endpoint, response, self._stall_seconds)


class _Proxied:
    """For when the environment names a proxy. The client also knows which hosts are to go round it."""

    def __init__(self, stall_seconds: float) -> None:
        self._timeout = httpx2.Timeout(stall_seconds, connect=CONNECT_SECONDS).as_dict()
        limits = httpx2.Limits(
            max_connections=None, max_keepalive_connections=200, keepalive_expiry=IDLE_SECONDS
        )
        self.client = httpx2.AsyncClient(limits=limits)
        importlib.import_module("anyio._backends._asyncio")  # Or the first request would, on the event loop.

    async def send(self, request: httpx2.Request) -> httpx2.Response:
        reused = True

        async def trace(event: str, details: object) -> None:
            nonlocal reused
            reused = reused and not event.endswith("connect_tcp.started")

        request.extensions = {"timeout": self._timeout, "trace": trace}
        try:
            return await self.client.send(request, stream=True)
        except DROPPED:
            if not reused:
                raise
            return await self.client.send(request, stream=True)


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
