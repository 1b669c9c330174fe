"""The HTTP side of signing in: OAuth 2.1, as MCP authorization asks for it.

The SDK's own handlers assume one fixed issuer, the real clock and client secrets in the clear. This host has
two addresses that can change, and takes client metadata documents.
"""

from collections.abc import Awaitable, Callable
from urllib.parse import parse_qsl

from starlette.requests import HTTPConnection, Request
from starlette.responses import JSONResponse, PlainTextResponse, RedirectResponse, Response
from starlette.routing import Route

from lookout.mcp_server.clients import Clients, unknown_client
from lookout.mcp_server.consent import Consents
from lookout.mcp_server.tokens import Tokens
from lookout.system.errors import Refusal

_LARGEST_BODY = 16 << 10
_GRANTS = ["authorization_code", "refresh_token"]
_STATUS = {"invalid_client": 401, "too_large": 413, "disk_full": 503}

Handler = Callable[[Request], Awaitable[Response]]


class Authorization:
    def __init__(
        self, origin_of: Callable[[HTTPConnection], str], clients: Clients, consents: Consents, tokens: Tokens
    ) -> None:
        self._origin_of = origin_of
        self._clients = clients
        self._consents = consents
        self._tokens = tokens

    def routes(self) -> list[Route]:
        return [
            Route("/.well-known/oauth-protected-resource/mcp", self._resource),
            Route("/.well-known/oauth-protected-resource", self._resource),
            Route("/.well-known/oauth-authorization-server", self._server),
            Route("/oauth/authorize", self._authorize),
            Route("/oauth/register", _with_oauth_errors(self._register), methods=["POST"]),
            Route("/oauth/token", _with_oauth_errors(self._token), methods=["POST"]),
            Route("/oauth/revoke", _with_oauth_errors(self._revoke), methods=["POST"]),
        ]

    async def _resource(self, request: Request) -> Response:
        origin = self._origin_of(request)
        return JSONResponse(
            {
                "resource": f"{origin}/mcp",
                "resource_name": "Lookout",
                "authorization_servers": [origin],
                "bearer_methods_supported": ["header"],
            }
        )

    async def _server(self, request: Request) -> Response:
        origin = self._origin_of(request)
        return JSONResponse(
            {
                "issuer": origin,
                "authorization_endpoint": f"{origin}/oauth/authorize",
                "token_endpoint": f"{origin}/oauth/token",
                "registration_endpoint": f"{origin}/oauth/register",
                "revocation_endpoint": f"{origin}/oauth/revoke",
                "response_types_supported": ["code"],
                "grant_types_supported": _GRANTS,
                "code_challenge_methods_supported": ["S256"],
                "token_endpoint_auth_methods_supported": ["none"],
                "revocation_endpoint_auth_methods_supported": ["none"],
                "client_id_metadata_document_supported": True,
                "authorization_response_iss_parameter_supported": True,
            }
        )

    async def _authorize(self, request: Request) -> Response:
        """A fault is shown here rather than sent back: anyone can register an address to be sent to."""
        try:
            id = await self._consents.ask(request.query_params, self._origin_of(request))
        except Refusal as refusal:
            return PlainTextResponse(f"{refusal.message}\n{refusal.next}\n({refusal.code})\n", 400)
        return RedirectResponse(f"/connect/{id}", 302)

    async def _register(self, request: Request) -> Response:
        client = self._clients.register(await _body(request))
        registered = {
            "client_id": client.client,
            "client_name": client.name,
            "redirect_uris": client.redirects,
            "token_endpoint_auth_method": "none",
            "grant_types": _GRANTS,
            "response_types": ["code"],
        }
        return JSONResponse(registered, 201)

    async def _token(self, request: Request) -> Response:
        form = await _form(request)
        grant, client = form.get("grant_type"), form.get("client_id", "")
        if grant not in _GRANTS:
            raise Refusal(
                "unsupported_grant_type", "That `grant_type` is not offered.", f"Use {' or '.join(_GRANTS)}."
            )
        if not self._clients.is_known(client):
            raise unknown_client()
        if grant == "authorization_code":
            return JSONResponse(self._consents.exchange(form))
        return JSONResponse(self._tokens.renew(form.get("refresh_token", ""), client, form.get("resource")))

    async def _revoke(self, request: Request) -> Response:
        self._tokens.end((await _form(request)).get("token", ""))
        return Response()


def _with_oauth_errors(handler: Handler) -> Handler:
    async def handle(request: Request) -> Response:
        try:
            return await handler(request)
        except Refusal as refusal:
            error = {"error": refusal.code, "error_description": f"{refusal.message} {refusal.next}"}
            return JSONResponse(error, _STATUS.get(refusal.code, 400))

    return handle


async def _body(request: Request) -> bytes:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > _LARGEST_BODY:
            raise Refusal("too_large", f"This request is at most {_LARGEST_BODY >> 10} KB.", "Send less.")
    return bytes(body)


async def _form(request: Request) -> dict[str, str]:
    return dict(parse_qsl((await _body(request)).decode(errors="replace")))
