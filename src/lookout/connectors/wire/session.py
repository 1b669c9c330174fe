"""One session with a server, of either protocol generation. Whatever goes wrong leaves here in plain words."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from typing import Any, cast

import httpx2
import mcp_types
from mcp import Client
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.exceptions import ConnectionClosedError, MCPError
from mcp_types.version import MODERN_PROTOCOL_VERSIONS
from pydantic import ValidationError

import lookout
from lookout.connectors.connector import Result
from lookout.connectors.directory import NOT_FOR_CHATS
from lookout.connectors.listings import Offer, SessionLost, Trouble, Unreachable
from lookout.connectors.seams import Credentials, Remote, Stamp
from lookout.connectors.wire.local import transport_of
from lookout.connectors.wire.remote import Exchange, Http, exchange
from lookout.connectors.wire.shapes import listed, result_of, sound
from lookout.system.errors import Refusal
from lookout.system.program import LONGEST_MESSAGE, Program
from lookout.system.shapes import Json, faults
from lookout.system.text import opening_words

MOST_TOOLS, MOST_PAGES = 2000, 200
LONGEST_INSTRUCTIONS = 2000
_ITSELF = Trouble(state="not_for_chats", message=NOT_FOR_CHATS.message)
_SSE_ONLY = (
    "The server offers only the older SSE transport, which Lookout doesn't speak. "
    "Use its Streamable HTTP address, which often ends in /mcp."
)

# It logs whole messages and addresses, and each failure is shown on its connector anyway.
for _name in ("mcp.client", "client"):
    logging.getLogger(_name).setLevel(logging.CRITICAL)


class Session:
    def __init__(self, credentials: Credentials, on_changed: Callable[[], None]) -> None:
        """`on_changed` hears that the server's tools changed."""
        self._credentials = credentials
        self._on_changed = on_changed
        self._program: Program | None = None
        self._remote: Remote | None = None
        self._http: Http | None = None
        self._client: Client | None = None

    @asynccontextmanager
    async def local(self, program: Program, *, handshake: bool) -> AsyncIterator[None]:
        self._program = program
        async with self._open(transport_of(program), handshake):
            yield

    @asynccontextmanager
    async def remote(
        self, remote: Remote, headers: dict[str, str], *, handshake: bool
    ) -> AsyncIterator[None]:
        self._remote = remote
        auth = await self._credentials.auth(remote)
        async with await asyncio.to_thread(Http, headers, auth) as self._http:
            transport = streamable_http_client(
                remote.url,
                http_client=self._http,
                max_sse_event_size=LONGEST_MESSAGE,
                keep_open_on_network_error=True,
            )
            async with self._open(transport, handshake):
                yield

    async def offer(self) -> Offer:
        assert self._client
        client, tools, cursor = self._client, dict[str, mcp_types.Tool](), None
        if (info := client.server_info) and info.name.lower() == "lookout":
            raise Unreachable(_ITSELF)
        exchange.set(noted := Exchange())
        try:
            for _ in range(MOST_PAGES):
                page = await client.list_tools(cursor=cursor)
                tools |= {tool.name: tool for tool in page.tools}
                if page.next_cursor in (None, "", cursor) or len(tools) >= MOST_TOOLS:
                    break
                cursor = page.next_cursor
        except (MCPError, ValidationError) as error:
            if (
                client.server_capabilities.tools
                or noted.challenge
                or isinstance(error, ConnectionClosedError)
            ):
                raise Unreachable(await self._trouble(error, noted)) from None
        found = [tools[name] for name in sorted(tools)[:MOST_TOOLS]]
        return Offer(
            tools=await asyncio.to_thread(lambda: [listed(tool) for tool in found]),
            instructions=sound(client.instructions or "").strip()[:LONGEST_INSTRUCTIONS],
            server=sound(f"{info.title or info.name} {info.version}")[:100].strip() if info else None,
            protocol=client.protocol_version,
        )

    async def follow(self) -> None:
        """The newer generation tells of changes only when asked."""
        assert self._client
        tools = self._client.server_capabilities.tools
        if tools and tools.list_changed and self._client.protocol_version in MODERN_PROTOCOL_VERSIONS:
            exchange.set(Exchange())
            with suppress(Exception):  # Its tools are then read at its next start.
                async with self._client.listen(tools_list_changed=True) as changes:
                    async for _ in changes:
                        self._on_changed()

    async def call(self, tool: str, arguments: Json, stamp: Stamp, show: Callable[[str], None]) -> Result:
        assert self._client
        exchange.set(noted := Exchange(stamp.headers))

        async def report(progress: float, total: float | None, message: str | None) -> None:
            show(sound(message or (f"{progress:g} of {total:g}" if total else f"{progress:g}")))

        try:
            meta = cast(Any, stamp.meta or None)
            answer = await self._client.call_tool(tool, arguments, progress_callback=report, meta=meta)
        except Exception as error:
            if noted.session_lost:
                raise SessionLost(await self._trouble(error, noted)) from None
            challenged = noted.challenge and (
                noted.challenge.status == 401 or noted.challenge.authenticate or stamp.kid
            )
            if challenged or noted.needs or isinstance(error, ConnectionClosedError):
                raise Unreachable(await self._trouble(error, noted)) from None
            return Result(_words(error, noted), failed=True)
        return await asyncio.to_thread(result_of, answer)

    @asynccontextmanager
    async def _open(self, transport: Any, handshake: bool) -> AsyncIterator[None]:
        exchange.set(noted := Exchange())
        client = Client(
            transport,
            mode="legacy" if handshake else "auto",
            client_info=mcp_types.Implementation(name="Lookout", version=lookout.__version__),
            message_handler=self._hear,
            validate_tool_results=False,
            cache=None,
        )
        try:
            async with AsyncExitStack() as stack:
                self._client = await stack.enter_async_context(client)
                yield
        except Exception as error:
            while isinstance(error, ExceptionGroup):
                error = error.exceptions[0]
            if isinstance(error, Unreachable):
                raise error from None
            refuses_posts = self._http and not self._client and noted.status in (400, 404, 405)
            if (
                refuses_posts
                and self._http
                and self._remote
                and await self._http.speaks_only_sse(self._remote.url)
            ):
                raise Unreachable(_SSE_ONLY) from None
            raise Unreachable(await self._trouble(error, noted)) from None

    async def _hear(self, message: object) -> None:
        if isinstance(message, mcp_types.ToolListChangedNotification):
            self._on_changed()

    async def _trouble(self, error: Exception, noted: Exchange) -> Trouble:
        if noted.is_lookout:
            return _ITSELF
        needs = noted.needs
        if noted.challenge and self._remote and not needs:
            needs = await self._credentials.refused(self._remote, noted.challenge)
        if needs:
            return Trouble(state="needs_sign_in", message=needs.message, way=needs.way)
        if self._program and self._program.exited.done():
            return Trouble(message=self._program.ending)
        return Trouble(message=_words(error, noted))


def _words(error: Exception, noted: Exchange) -> str:
    if isinstance(cause := error.__cause__ or error, httpx2.RequestError):
        return f"The server can't be reached: {str(cause).rstrip('.') or type(cause).__name__}."
    if isinstance(error, ValidationError):
        return f"The server's answer doesn't follow MCP: {faults(error)}."
    if isinstance(error, Refusal):
        return f"{error.message} {error.next}"
    words = opening_words(sound(str(error)), 2000) or type(error).__name__
    if noted.challenge:
        words = noted.challenge.words or words
    if noted.status in (404, 405):
        return f"There is no MCP server at that address (HTTP {noted.status})."
    return f"The server answered HTTP {noted.status}: {words}" if noted.status >= 400 else words
