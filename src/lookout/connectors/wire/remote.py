"""The HTTP client under a remote connection. The SDK hides statuses and headers, so this notes them on the way."""

import re
from collections.abc import AsyncIterator, Mapping
from contextlib import suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import httpx2

import lookout
from lookout.connectors.seams import Challenge, NeedsSignIn
from lookout.models.loose import parsed, record, string
from lookout.system.program import LONGEST_MESSAGE
from lookout.system.text import opening_words


@dataclass
class Exchange:
    """What one call adds to its requests, and how the last of them fared."""

    headers: Mapping[str, str] = field(default_factory=dict)
    status: int = 0
    challenge: Challenge | None = None
    needs: NeedsSignIn | None = None
    session_lost: bool = False
    is_lookout: bool = False


exchange: ContextVar[Exchange] = ContextVar("exchange")
_trust = cache(httpx2.create_ssl_context)
"""The system's certificates take a while to read, so all connections share them."""


class Http(httpx2.AsyncClient):
    def __init__(self, headers: Mapping[str, str], auth: httpx2.Auth | None) -> None:
        super().__init__(
            headers={"User-Agent": f"lookout/{lookout.__version__}", **headers},
            auth=auth,
            verify=_trust(),
            timeout=httpx2.Timeout(30, read=None),
            limits=httpx2.Limits(max_connections=None),
        )

    async def send(self, request: httpx2.Request, **options: Any) -> httpx2.Response:
        noted = exchange.get(Exchange()) if request.method == "POST" else Exchange()
        request.headers.update(noted.headers)
        noted.status, noted.challenge, noted.needs = 0, None, None
        try:
            response = await super().send(request, **options)
        except NeedsSignIn as needs:
            noted.needs = needs
            return httpx2.Response(401, request=request)
        noted.status = response.status_code
        noted.session_lost = response.status_code in (400, 404) and "mcp-session-id" in request.headers
        if "text/event-stream" not in response.headers.get("content-type", "") and not response.is_closed:
            assert isinstance(response.stream, httpx2.AsyncByteStream)
            response.stream = _Bounded(response.stream)
        if response.status_code in (401, 403):
            authenticate = response.headers.get("www-authenticate", "")
            noted.is_lookout = 'realm="Lookout"' in authenticate
            noted.challenge = Challenge(response.status_code, authenticate, words_in(await response.aread()))
        return response

    async def speaks_only_sse(self, url: str) -> bool:
        """The older transport answers a GET with a stream whose first event names where to post."""
        with suppress(httpx2.HTTPError):
            async with self.stream(
                "GET", url, headers={"Accept": "text/event-stream"}, timeout=3
            ) as response:
                async for chunk in response.aiter_bytes():
                    return bool(re.search(rb"^event: ?endpoint\b", chunk, re.MULTILINE))
        return False


class _Bounded(httpx2.AsyncByteStream):
    def __init__(self, stream: httpx2.AsyncByteStream) -> None:
        self._stream = stream

    async def __aiter__(self) -> AsyncIterator[bytes]:
        size = 0
        async for chunk in self._stream:
            if (size := size + len(chunk)) > LONGEST_MESSAGE:
                raise httpx2.ReadError(f"its answer is over {LONGEST_MESSAGE >> 20} MB")
            yield chunk

    async def aclose(self) -> None:
        await self._stream.aclose()


def words_in(body: bytes) -> str:
    found = record(parsed(body))
    said = (found.get("error_description"), record(found.get("error")).get("message"), found.get("message"))
    text = next(filter(None, map(string, (*said, found.get("error")))), body[:4000].decode(errors="replace"))
    return "" if text.lstrip().startswith(("<", "{")) else opening_words(text, 300)
