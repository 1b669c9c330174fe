"""An agent's file as a download and as an upload. Neither is ever held in memory."""

import base64
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import aclosing
from urllib.parse import quote

from starlette.requests import Request
from starlette.responses import Response, StreamingResponse
from starlette.routing import Route

from lookout.moves.files import Uploads
from lookout.operations.caller import USER
from lookout.operations.router import Router
from lookout.system.errors import explain
from lookout.system.shapes import Json
from lookout.web.answers import as_json
from lookout.web.door import Door


def agent_file_routes(door: Door, router: Router, uploads: Uploads) -> list[Route]:
    async def download(request: Request) -> Response:
        door.admit(request)
        pieces = router.watch(USER, "agent_file", request.path_params)
        first = await anext(pieces)  # So that a refusal is still an answer of its own.
        headers = {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(first['name'])}"}
        return StreamingResponse(_decoded(first, pieces), 200, headers, "application/octet-stream")

    async def upload(request: Request) -> Response:
        door.admit(request)
        try:
            return as_json({"upload": await uploads.take(request.stream())})
        except OSError as error:
            raise explain(error) from error

    return [Route("/agent-file/{agent}", download), Route("/agent-file", upload, methods=["PUT"])]


async def _decoded(first: Json, pieces: AsyncGenerator[Json, None]) -> AsyncIterator[bytes]:
    async with aclosing(pieces):
        yield base64.b64decode(first["data"])
        async for piece in pieces:
            yield base64.b64decode(piece["data"])
