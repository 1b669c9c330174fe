"""Wires the MCP server to a host. Nothing here loads the SDK or the web framework."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from lookout.host.base import Base
from lookout.machines.picks import Picks
from lookout.mcp_server.apps import Apps
from lookout.mcp_server.clients import Clients
from lookout.mcp_server.consent import Consents
from lookout.mcp_server.gateway import Gateway
from lookout.mcp_server.operations import AppOperations
from lookout.mcp_server.relay import RelayOperations
from lookout.mcp_server.tokens import Tokens
from lookout.mcp_server.toolset import Admit, Toolset

if TYPE_CHECKING:
    from starlette.requests import HTTPConnection
    from starlette.routing import Route


class McpParts:
    def __init__(self, base: Base) -> None:
        self._tasks = base.tasks
        apps = Apps(base.db, base.events, base.clock)
        self.clients = Clients(base.db)
        self._tokens = Tokens(base.db, base.clock, apps)
        self._consents = Consents(base.clock, apps, self.clients, self._tokens)
        self.gateway = Gateway(
            base.router, base.events, base.tasks, base.redactor, apps, Picks(base.settings)
        )
        self.admit: list[Admit] = [self._signed_in]
        """The kinds of token that `/mcp` takes. A feature adds one to serve tools of its own."""
        base.projects.guards.append(apps.guard_new_project)
        base.table.add(
            AppOperations(base.settings, apps, self._consents), RelayOperations(apps, self.gateway)
        )

    def routes(self, origin_of: "Callable[[HTTPConnection], str]") -> "list[Route]":
        """`origin_of` gives the address at which a request's sender reached this host."""
        from starlette.routing import Route

        from lookout.mcp_server.authorization import Authorization
        from lookout.mcp_server.endpoint import Endpoint

        endpoint = Endpoint(self._tasks, origin_of, self.admit)
        signing_in = Authorization(origin_of, self.clients, self._consents, self._tokens)
        return [Route("/mcp", endpoint), Route("/mcp/", endpoint), *signing_in.routes()]

    def _signed_in(self, token: str, resource: str) -> Toolset | None:
        app = self._tokens.holder(token, resource)
        return self.gateway.for_app(app) if app else None
