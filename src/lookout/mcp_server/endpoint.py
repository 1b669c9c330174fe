"""Streamable HTTP at `/mcp`. It keeps no session in any revision: each request carries its token, so a
restart of the host loses nothing and a revocation holds from the next request."""

import asyncio
from collections.abc import Callable, Sequence
from importlib import import_module

from starlette.requests import HTTPConnection, Request
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from lookout.mcp_server.toolset import Admit, Toolset
from lookout.system.errors import Refusal
from lookout.system.tasks import Tasks

LARGEST_REQUEST = 4 << 20
_TOOLSET = "lookout.toolset"


class Endpoint:
    def __init__(
        self, tasks: Tasks, origin_of: Callable[[HTTPConnection], str], admit: Sequence[Admit]
    ) -> None:
        self._tasks = tasks
        self._origin_of = origin_of
        self._admit = admit
        self._loading = asyncio.Lock()
        self._transport: ASGIApp | None = None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope)
        origin, length = self._origin_of(request), request.headers.get("content-length", "")
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        toolset = self._toolset(token.strip(), f"{origin}/mcp") if scheme.lower() == "bearer" else None
        answer: ASGIApp
        if toolset is None:
            answer = _challenge(origin, tried=bool(token))
        elif length.isdecimal() and int(length) > LARGEST_REQUEST:
            words = f"An MCP request is at most {LARGEST_REQUEST >> 20} MB."
            answer = _refused(413, Refusal("too_large", words, "Put it in a file, and send the file's path."))
        else:
            scope[_TOOLSET], answer = toolset, await self._loaded()
        await answer(scope, receive, send)

    def _toolset(self, token: str, resource: str) -> Toolset | None:
        return next(filter(None, (admit(token, resource) for admit in self._admit)), None)

    async def _loaded(self) -> ASGIApp:
        async with self._loading:
            if self._transport is None:
                await asyncio.to_thread(import_module, "lookout.mcp_server.protocol")
                self._transport = await self._start()
        return self._transport

    async def _start(self) -> ASGIApp:
        from mcp.server.streamable_http_manager import StreamableHTTPSessionManager

        from lookout.mcp_server.protocol import Context, server_for

        def toolset_of(context: Context) -> Toolset:
            assert context.request
            toolset: Toolset = context.request.scope[_TOOLSET]
            return toolset

        # Host and Origin have been checked by the guard that every route is behind.
        transport = StreamableHTTPSessionManager(
            server_for(toolset_of), stateless=True, max_request_body_size=LARGEST_REQUEST
        )
        ready = asyncio.Event()

        async def run() -> None:
            async with transport.run():
                ready.set()
                await asyncio.Future()

        self._tasks.spawn(run())
        await ready.wait()
        return transport.handle_request


def _challenge(origin: str, *, tried: bool) -> Response:
    refusal = Refusal(
        "unauthorized",
        "This token has expired, was revoked, or is for another address."
        if tried
        else "This request has no token.",
        "Sign in from the app, or send a token from `lookout token`.",
    )
    response = _refused(401, refusal)
    error = 'error="invalid_token", ' if tried else ""
    metadata = f"{origin}/.well-known/oauth-protected-resource/mcp"
    response.headers["WWW-Authenticate"] = f'Bearer {error}resource_metadata="{metadata}", realm="Lookout"'
    return response


def _refused(status: int, refusal: Refusal) -> Response:
    return JSONResponse({"error": refusal.as_json()}, status)
