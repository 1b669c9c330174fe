"""JSON into and out of HTTP."""

from pydantic_core import from_json, to_json
from starlette.requests import Request
from starlette.responses import Response

from lookout.system.errors import Refusal

_STATUS = {
    "unauthorized": 401,
    "invalid_code": 401,
    "not_allowed": 403,
    "wrong_host": 403,
    "wrong_origin": 403,
    "too_large": 413,
    "not_json": 415,
    "internal": 500,
    "disk_full": 507,
}


async def json_body(request: Request, largest: int, too_large: Refusal) -> object:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > largest:
            raise too_large
    try:
        return from_json(body or b"{}")
    except ValueError as error:
        raise Refusal("invalid_input", f"The body is not JSON: {error}.", "Send a JSON object.") from None


def as_json(value: object, status: int = 200) -> Response:
    return Response(to_json(value), status, media_type="application/json")


def refused(refusal: Refusal) -> Response:
    status = 404 if refusal.code.startswith("unknown_") else _STATUS.get(refusal.code, 400)
    return as_json({"error": refusal.as_json()}, status)
