"""The route that webhook senders post to. It takes no cookie or token: an event proves itself by its signature."""

import logging

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from lookout.routines.webhooks import LARGEST_BODY, PATH, Webhooks, too_large
from lookout.system.errors import Refusal
from lookout.web.answers import as_json

logger = logging.getLogger(__name__)

_STATUS = {
    "missing_headers": 400,
    "bad_signature": 401,
    "unknown_webhook": 404,
    "too_large": 413,
    "too_many": 429,
    "paused": 503,
}


def webhook_route(webhooks: Webhooks) -> Route:
    async def receive(request: Request) -> Response:
        try:
            is_new = await webhooks.receive(
                request.path_params["routine"], request.headers, await _body(request)
            )
        except Refusal as refusal:
            return _refused(refusal)
        return as_json({"repeat": not is_new}, 202 if is_new else 200)

    return Route(f"{PATH}/{{routine}}", receive, methods=["POST"])


async def _body(request: Request) -> bytes:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > LARGEST_BODY:
            raise too_large()
    return bytes(body)


def _refused(refusal: Refusal) -> Response:
    if (
        refusal.code not in _STATUS
    ):  # A fault of this machine's, such as a full disk, whose details stay here.
        logger.warning("A webhook event could not be stored: %s", refusal.message)
        refusal = Refusal(
            "unavailable", "The event could not be stored.", "Send it again later.", retryAfter=300
        )
    response = as_json({"error": refusal.as_json()}, _STATUS.get(refusal.code, 503))
    if "retryAfter" in refusal.details:
        response.headers["Retry-After"] = str(refusal.details["retryAfter"])
    return response
