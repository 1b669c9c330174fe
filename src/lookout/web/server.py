"""Serves HTTP on loopback. The port is bound at once, and the framework loaded for the first caller, so
that a host with only the CLI on it neither waits for it nor holds it."""

import asyncio
import socket
from contextlib import nullcontext
from functools import partial
from typing import TYPE_CHECKING

from lookout.host.host import Host
from lookout.mcp_server.wiring import McpParts
from lookout.system.errors import Refusal
from lookout.web.access import AccessOperations
from lookout.web.address import Address
from lookout.web.credentials import Credentials
from lookout.web.mcp import origin_of, own_tokens
from lookout.web.wiring import wire_window

if TYPE_CHECKING:
    import uvicorn

DEFAULT_PORT = 7463
LOOPBACK = "127.0.0.1"


class Web:
    def __init__(self, host: Host) -> None:
        self._base = base = host.base
        self._credentials = Credentials(base.db, base.events, base.clock)
        self._address = Address(base.settings)
        self._links = host.acp.links
        self._webhooks = host.routines.webhooks
        self._uploads = host.moves.uploads
        self._server: uvicorn.Server | None = None
        self._serving: asyncio.Task[None] | None = None
        self._closing = asyncio.Event()
        base.table.add(AccessOperations(base.events, self._credentials, self._address))
        wire_window(host)
        self.mcp = McpParts(base)
        self.mcp.admit.append(own_tokens(self._credentials, self.mcp.gateway))

    def start(self) -> str:
        """Returns the host's URL."""
        listening = self._bind()
        self._serving = asyncio.create_task(self._serve(listening))
        url = f"http://{LOOPBACK}:{listening.getsockname()[1]}"
        self._address.set_local(url)
        self._links.url = url
        return url

    async def close(self) -> None:
        if self._server:
            self._server.should_exit = self._server.force_exit = True
            self._closing.set()
        elif self._serving:
            self._serving.cancel()
        if self._serving:
            await asyncio.wait([self._serving])

    def _bind(self) -> socket.socket:
        """`LOOKOUT_PORT` is obeyed or refused. Without it, a taken default gives way to any free port."""
        asked = self._base.environ.get("LOOKOUT_PORT", "").strip()
        try:
            return socket.create_server((LOOPBACK, int(asked or DEFAULT_PORT)), backlog=512)
        except (OSError, ValueError, OverflowError) as error:
            if not asked:
                return socket.create_server((LOOPBACK, 0), backlog=512)
            cause = error.strerror if isinstance(error, OSError) else "it is not a port number"
            raise Refusal(
                "port_unavailable",
                f"LOOKOUT_PORT is {asked!r}, which can't be used: {cause}.",
                "Set it to a free port, or to 0 for any.",
            ) from None

    async def _serve(self, listening: socket.socket) -> None:
        loop, called = asyncio.get_running_loop(), asyncio.Event()
        loop.add_reader(listening.fileno(), called.set)
        try:
            await called.wait()
        finally:
            loop.remove_reader(listening.fileno())
        self._server = await asyncio.to_thread(self._load)
        await self._server.serve([listening])

    def _load(self) -> "uvicorn.Server":
        import uvicorn

        from lookout.web.agent_files import agent_file_routes
        from lookout.web.api import Api
        from lookout.web.returns import return_routes
        from lookout.web.runtime_tools import runtime_tools_route
        from lookout.web.webhooks import webhook_route

        base = self._base
        api = Api(base.router, base.events, base.tasks, self._credentials, self._address)
        config = uvicorn.Config(
            api.app(
                [
                    webhook_route(self._webhooks),
                    *agent_file_routes(api.door, base.router, self._uploads),
                    runtime_tools_route(self._links),
                    *return_routes(base.router),
                    *self.mcp.routes(partial(origin_of, self._address)),
                ]
            ),
            lifespan="off",
            log_config=None,
            access_log=False,
            server_header=False,
            date_header=False,
            proxy_headers=False,
            timeout_keep_alive=120,  # Longer than clients and proxies keep one, so none reuses it as it closes.
            ws="websockets-sansio",
        )
        config.load()
        server = uvicorn.Server(config)
        server.capture_signals = nullcontext  # type: ignore[method-assign, assignment]  # Signals are the host's.
        # Its own loop wakes ten times a second, to set the date and see whether it should stop.
        server.main_loop = self._closing.wait  # type: ignore[method-assign, assignment]
        return server
