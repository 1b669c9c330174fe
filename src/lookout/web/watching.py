"""The WebSocket that carries any number of watches.

The client sends `{id, operation, input}` or `{id, cancel: true}`, and gets `{id, event}` until `{id, done}`
or `{id, error}`. A plain operation can be sent too, and its result is its one event. They start in the order
sent, which separate HTTP requests don't.
"""

import asyncio
from collections.abc import Callable
from contextlib import aclosing, suppress

from pydantic import ValidationError
from pydantic_core import to_json
from starlette.websockets import WebSocket, WebSocketDisconnect

from lookout.operations.caller import USER
from lookout.operations.router import Router
from lookout.store.events import Subscription
from lookout.system.errors import Refusal
from lookout.system.shapes import Shape, faults
from lookout.system.tasks import Tasks

MOST_OPEN = 256
REVOKED, TOO_SLOW = 4401, 4408
"""Close codes."""
_PATIENCE = 30
"""Seconds that a reader may leave its buffer full."""


class _Asked(Shape):
    id: int | str
    operation: str = ""
    input: object = {}
    cancel: bool = False


class Watches:
    def __init__(self, socket: WebSocket, router: Router, tasks: Tasks, admitted: Callable[[], bool]) -> None:
        self._socket = socket
        self._router = router
        self._tasks = tasks
        self._admitted = admitted
        self._open: dict[int | str, asyncio.Task[None]] = {}
        self._changing: set[asyncio.Task[None]] = set()
        self._closing: asyncio.Future[int] = asyncio.get_running_loop().create_future()

    async def serve(self, credential_changes: Subscription) -> None:
        own = [self._tasks.spawn(self._listen()), self._tasks.spawn(self._until_revoked(credential_changes))]
        try:
            code = await self._closing
        finally:
            for task in {*own, *self._open.values()} - self._changing:
                task.cancel()
        with suppress(RuntimeError, WebSocketDisconnect, TimeoutError):
            await asyncio.wait_for(self._socket.close(code), 1)

    def _close(self, code: int) -> None:
        if not self._closing.done():
            self._closing.set_result(code)

    async def _until_revoked(self, changes: Subscription) -> None:
        while self._admitted():
            await changes.batch()
        self._close(REVOKED)

    async def _listen(self) -> None:
        try:
            while (message := await self._socket.receive())["type"] == "websocket.receive":
                try:
                    await self._take(
                        _Asked.model_validate_json(message.get("text") or message.get("bytes") or "")
                    )
                except ValidationError as error:
                    refusal = Refusal(
                        "invalid_input", f"{faults(error)}.", "Send {id, operation, input} as JSON."
                    )
                    await self._send(id=None, error=refusal.as_json())
        finally:
            self._close(1000)

    async def _take(self, asked: _Asked) -> None:
        if (earlier := self._open.pop(asked.id, None)) and earlier not in self._changing:
            earlier.cancel()
        if asked.cancel:
            return
        if len(self._open) >= MOST_OPEN:
            await asyncio.sleep(0)  # A burst of quick calls is over by then.
        if len(self._open) >= MOST_OPEN:
            refusal = Refusal("too_many", f"A socket carries at most {MOST_OPEN} watches.", "Cancel some.")
            await self._send(id=asked.id, error=refusal.as_json())
            return
        task = self._open[asked.id] = self._tasks.spawn(self._answer(asked))
        operation = self._router.table.operations.get(asked.operation)
        if operation and not operation.reads:  # A change runs to its end, whether or not anyone listens.
            self._changing.add(task)
            task.add_done_callback(self._changing.discard)

    async def _answer(self, asked: _Asked) -> None:
        try:
            if self._router.table.find(asked.operation).streams:
                async with aclosing(self._router.watch(USER, asked.operation, asked.input)) as events:
                    async for event in events:
                        await self._send(id=asked.id, event=event)
            else:
                await self._send(
                    id=asked.id, event=await self._router.call(USER, asked.operation, asked.input)
                )
            await self._send(id=asked.id, done=True)
        except Refusal as refusal:
            if refusal.code == "lagging":
                self._close(TOO_SLOW)
            await self._send(id=asked.id, error=refusal.as_json())
        finally:
            if self._open.get(asked.id) is asyncio.current_task():
                del self._open[asked.id]

    async def _send(self, **message: object) -> None:
        if self._closing.done():
            return
        try:
            async with asyncio.timeout(_PATIENCE):
                await self._socket.send_text(to_json(message).decode())
        except (TimeoutError, RuntimeError, WebSocketDisconnect):
            self._close(TOO_SLOW)
