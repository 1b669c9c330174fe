"""The MCP route on which a runtime reaches its chat's tools. Its token opens nothing else, and dies with its process."""

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from lookout.acp.links import PATH, Links
from lookout.models.loose import record
from lookout.operations.table import LARGEST_CALL, call_too_large
from lookout.system.errors import Refusal
from lookout.web.answers import as_json, json_body

_UNKNOWN = Refusal("unknown_token", "That token belongs to no running runtime.", "Start another turn.")


def runtime_tools_route(links: Links) -> Route:
    async def receive(request: Request) -> Response:
        link = links.by_token(request.headers.get("authorization", "").removeprefix("Bearer "))
        if link is None:
            return as_json({"error": _UNKNOWN.as_json()}, 401)
        if request.method != "POST":
            return Response(status_code=405, headers={"Allow": "POST"})
        answer = await link.answer(record(await json_body(request, LARGEST_CALL, call_too_large())))
        return as_json(answer) if answer else Response(status_code=202)

    return Route(PATH, receive, methods=["GET", "POST", "DELETE"])
