"""`POST /api/<operation>`: any operation, as JSON."""

from pydantic_core import from_json, to_json
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from lookout.operations.router import Router
from lookout.operations.table import LARGEST_CALL, call_too_large
from lookout.system.errors import Refusal
from lookout.web.credentials import Credentials

_STATUS = {"unauthorized": 401, "not_allowed": 403, "too_large": 413, "internal": 500, "disk_full": 507}


def build_app(router: Router, credentials: Credentials) -> Starlette:
    async def call(request: Request) -> Response:
        try:
            scheme, _, token = request.headers.get("authorization", "").partition(" ")
            caller = credentials.caller_for(token.strip()) if scheme.lower() == "bearer" else None
            if caller is None:
                raise Refusal(
                    "unauthorized", "This request has no valid token.", "Get one from `lookout token`."
                )
            return _json(await router.call(caller, request.path_params["name"], await _body(request)))
        except Refusal as refusal:
            status = 404 if refusal.code.startswith("unknown_") else _STATUS.get(refusal.code, 400)
            return _json({"error": refusal.as_json()}, status)

    return Starlette(routes=[Route("/api/{name}", call, methods=["POST"])])


async def _body(request: Request) -> object:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > LARGEST_CALL:
            raise call_too_large()
    try:
        return from_json(body or b"{}")
    except ValueError as error:
        raise Refusal("invalid_input", f"The body is not JSON: {error}.", "Send a JSON object.") from None


def _json(value: object, status: int = 200) -> Response:
    return Response(to_json(value), status, {"Cache-Control": "no-store"}, "application/json")
