"""The routes: `POST /api/<operation>`, the WebSocket, stored files, and the window."""

import base64
from collections.abc import Sequence

from starlette.applications import Starlette
from starlette.requests import ClientDisconnect, HTTPConnection, Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Route, WebSocketRoute
from starlette.types import ASGIApp
from starlette.websockets import WebSocket

from lookout.operations.caller import USER
from lookout.operations.router import Router
from lookout.operations.table import LARGEST_CALL, call_too_large
from lookout.store.events import Events
from lookout.system.errors import Refusal
from lookout.system.shapes import Json
from lookout.system.tasks import Tasks
from lookout.system.text import image_type
from lookout.web.address import Address
from lookout.web.answers import as_json, json_body, refused
from lookout.web.credentials import Credentials
from lookout.web.door import Door
from lookout.web.guard import Guard
from lookout.web.pages import page
from lookout.web.watching import Watches


class Api:
    def __init__(
        self, router: Router, events: Events, tasks: Tasks, credentials: Credentials, address: Address
    ) -> None:
        self._router = router
        self._events = events
        self._tasks = tasks
        self._credentials = credentials
        self._address = address
        self.door = Door(credentials, address, router.machine.id)

    def app(self, others: Sequence[BaseRoute] = ()) -> ASGIApp:
        """`others` pass the guard too, and check their own credentials, with `door.admit` or otherwise."""
        routes = [
            Route("/api/{name}", self._call, methods=["POST"]),
            WebSocketRoute("/api/watch", self._watch),
            Route("/sign-in", self.door.sign_in, methods=["POST"]),
            Route("/blob/{chat}/{blob}", self._blob),
            Route("/photo/{agent}", self._photo),
            *others,
            Route("/{path:path}", page),
        ]
        handlers = {Refusal: _failed, ClientDisconnect: _failed}
        return Guard(Starlette(routes=routes, exception_handlers=handlers), self._address)

    async def _call(self, request: Request) -> Response:
        credential = self.door.admit(request)
        body = await json_body(request, LARGEST_CALL, call_too_large())
        response = as_json(await self._router.call(USER, request.path_params["name"], body))
        self.door.renew(request, credential, response)
        return response

    async def _watch(self, socket: WebSocket) -> None:
        id = self.door.admit(socket).id
        await socket.accept()
        with self._events.subscribe(id) as changes:
            await Watches(socket, self._router, self._tasks, lambda: self._credentials.stands(id)).serve(
                changes
            )

    async def _blob(self, request: Request) -> Response:
        self.door.admit(request)
        return _stored(await self._router.call(USER, "attachment", request.path_params), lasting=True)

    async def _photo(self, request: Request) -> Response:
        self.door.admit(request)
        photo = await self._router.call(USER, "photo", request.path_params)
        return _stored(photo, lasting="v" in request.query_params)


async def _failed(request: HTTPConnection, error: Exception) -> Response:
    return refused(error) if isinstance(error, Refusal) else Response(status_code=400)


def _stored(blob: Json, *, lasting: bool) -> Response:
    """Bytes that a user or a model supplied. Only what really is a raster image is shown; the rest is a download."""
    data = base64.b64decode(blob["data"])
    image = image_type(data)
    headers = {
        "Content-Security-Policy": "sandbox; default-src 'none'; style-src 'unsafe-inline'",
        "Content-Disposition": "inline" if image else "attachment",
        "Cache-Control": "private, max-age=31536000, immutable" if lasting and image else "no-store",
    }
    return Response(data, 200, headers, image or "application/octet-stream")
