"""Kept HTTP/1.1 connections to providers, as h11 over the event loop's own transports.

The usual client spends a tenth of a step in its layers, and walks all its connections twice for each
request. Requests, responses and errors here are still httpx2's, so a proxy can be left to that client.
"""

import asyncio
import socket
import ssl
import time
from collections import defaultdict, deque
from collections.abc import AsyncIterator, Callable
from contextlib import suppress
from functools import cache, partial
from typing import cast

import aiohappyeyeballs
import h11
import httpx2

CONNECT_SECONDS = 20
IDLE_SECONDS = 60
DROPPED = (httpx2.RemoteProtocolError, httpx2.ReadError, httpx2.WriteError)
_NEXT_ADDRESS_AFTER = 0.25
_LONGEST_HEAD = 100 * 1024

Origin = tuple[str, str, int]


class _Connection(asyncio.Protocol):
    def __init__(self, stall_seconds: float) -> None:
        self.idle_since: float | None = None
        self._stall_seconds = stall_seconds
        self._loop = asyncio.get_running_loop()
        self._http = h11.Connection(h11.CLIENT, _LONGEST_HEAD)
        self._waiting: asyncio.Future[None] | None = None
        self._fault: Exception | None = None
        self._ended = False

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)

    def data_received(self, data: bytes) -> None:
        if self.idle_since is None:
            self._http.receive_data(data)
            self._wake()
        else:  # It answers nothing of ours: some servers say 408 before they hang up.
            self.close()

    def connection_lost(self, error: Exception | None) -> None:
        self._ended, self._fault = True, error
        if error is None:
            self._http.receive_data(b"")
        self._wake()

    def close(self) -> None:
        self._ended = True
        self._transport.abort()

    @property
    def is_usable(self) -> bool:
        return not self._ended and time.monotonic() - (self.idle_since or 0) < IDLE_SECONDS

    async def ask(self, request: httpx2.Request) -> h11.Response:
        self.idle_since = None
        try:
            head = h11.Request(
                method=request.method, target=request.url.raw_path, headers=request.headers.raw
            )
            events = (head, h11.Data(request.content), h11.EndOfMessage())
            pieces = [self._http.send(event) or b"" for event in events]
        except h11.LocalProtocolError as error:
            raise httpx2.LocalProtocolError(str(error)) from None
        if self._transport.is_closing():
            raise httpx2.WriteError("The server closed the connection.")
        self._transport.writelines(pieces)
        while not isinstance(event := await self.next_event(), h11.Response):
            pass  # Such as 100 Continue.
        return event

    async def next_event(self) -> object:
        while (event := self._parsed()) is h11.NEED_DATA:
            if self._ended:
                raise httpx2.ReadError(str(self._fault or "")) from self._fault
            self._waiting = self._loop.create_future()
            stall = self._loop.call_later(self._stall_seconds, self._stalled)
            try:
                await self._waiting
            finally:
                stall.cancel()
        return event

    def rest(self) -> bool:
        """Whether it can carry another request. It is closed if not."""
        whole = self._http.our_state is self._http.their_state is h11.DONE
        if whole and not self._ended and not self._http.trailing_data[0]:
            self._http.start_next_cycle()
            self.idle_since = time.monotonic()
            return True
        self.close()
        return False

    def _wake(self) -> None:
        if self._waiting and not self._waiting.done():
            self._waiting.set_result(None)

    def _stalled(self) -> None:
        if self._waiting and not self._waiting.done():
            self._waiting.set_exception(httpx2.ReadTimeout(""))

    def _parsed(self) -> object:
        awaited = self._http.their_state is h11.SEND_RESPONSE
        try:
            return self._http.next_event()
        except h11.RemoteProtocolError as error:
            words = "The server hung up without an answer." if awaited and self._ended else str(error)
            raise httpx2.RemoteProtocolError(words) from None


class _Body(httpx2.AsyncByteStream):
    def __init__(self, connection: _Connection, keep: Callable[[_Connection], None]) -> None:
        self._connection = connection
        self._keep = keep

    async def __aiter__(self) -> AsyncIterator[bytes]:
        while isinstance(event := await self._connection.next_event(), h11.Data):
            yield bytes(event.data)

    async def aclose(self) -> None:
        if self._connection.rest():
            self._keep(self._connection)


class Connections:
    def __init__(self, stall_seconds: float) -> None:
        self._stall_seconds = stall_seconds
        self._idle: dict[Origin, deque[_Connection]] = defaultdict(deque)
        self._trust: Callable[[], ssl.SSLContext] = cache(httpx2.create_ssl_context)
        self._loading = asyncio.Lock()

    async def send(self, request: httpx2.Request) -> httpx2.Response:
        """The caller closes the response."""
        url = request.url
        origin = url.scheme, url.raw_host.decode(), url.port or (443 if url.scheme == "https" else 80)
        if kept := self._take(origin):
            with suppress(
                *DROPPED
            ):  # The server closed it just as we took it up, so it never saw the request.
                return await self._send_on(kept, origin, request)
        return await self._send_on(await self._connect(*origin), origin, request)

    def close(self) -> None:
        for idle in self._idle.values():
            while idle:
                idle.pop().close()

    def _take(self, origin: Origin) -> _Connection | None:
        """The one that was used last."""
        idle = self._idle[origin]
        for end, drop in ((0, idle.popleft), (-1, idle.pop)):
            while idle and not idle[end].is_usable:
                drop().close()
        return idle.pop() if idle else None

    async def _send_on(
        self, connection: _Connection, origin: Origin, request: httpx2.Request
    ) -> httpx2.Response:
        try:
            head = await connection.ask(request)
        except BaseException:
            connection.close()
            raise
        body = _Body(connection, self._idle[origin].append)
        return httpx2.Response(
            head.status_code, headers=head.headers.raw_items(), stream=body, request=request
        )

    async def _connect(self, scheme: str, host: str, port: int) -> _Connection:
        loop = asyncio.get_running_loop()
        try:
            async with asyncio.timeout(CONNECT_SECONDS):
                tls = await self._certificates() if scheme == "https" else None
                addresses = await loop.getaddrinfo(host, port, type=socket.SOCK_STREAM)
                made = await aiohappyeyeballs.start_connection(
                    addresses, happy_eyeballs_delay=_NEXT_ADDRESS_AFTER
                )
                _, connection = await loop.create_connection(
                    partial(_Connection, self._stall_seconds),
                    sock=made,
                    ssl=tls,
                    server_hostname=host if tls else None,
                )
        except TimeoutError:
            raise httpx2.ConnectTimeout("") from None
        except (OSError, UnicodeError) as error:
            raise httpx2.ConnectError(str(error)) from error
        return connection

    async def _certificates(self) -> ssl.SSLContext:
        async with self._loading:
            return await asyncio.to_thread(self._trust)
