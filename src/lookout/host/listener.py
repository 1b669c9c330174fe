"""The Unix socket that the CLI calls.

A connection carries one request, a line of JSON: `{"protocol", "operation", "input"}`. The answer is a
line with `result` or `error`; a watch sends lines with `event` until either side hangs up.
"""

import asyncio
import socket
import struct
import sys
from collections.abc import Callable
from contextlib import aclosing, suppress
from pathlib import Path

from pydantic_core import from_json, to_json

from lookout.operations.caller import Caller
from lookout.operations.router import Router
from lookout.operations.table import LARGEST_CALL, call_too_large
from lookout.system.errors import Refusal
from lookout.system.home import PROTOCOL
from lookout.system.tasks import Tasks

_MACOS_PEER_PID = (0, 2)  # SOL_LOCAL, LOCAL_PEERPID


def _peer_pid(connection: socket.socket) -> int:
    if sys.platform == "linux":
        credentials = connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, struct.calcsize("3i"))
        return int(struct.unpack("3i", credentials)[0])
    return connection.getsockopt(*_MACOS_PEER_PID)


class Listener:
    def __init__(self, path: Path, router: Router, tasks: Tasks, caller_of: Callable[[int], Caller]) -> None:
        self._path = path
        self._router = router
        self._tasks = tasks
        self._caller_of = caller_of
        self._server: asyncio.Server | None = None

    async def start(self) -> None:
        def accept(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
            self._tasks.spawn(self._serve(reader, writer))

        self._path.unlink(missing_ok=True)
        self._server = await asyncio.start_unix_server(accept, self._path, limit=LARGEST_CALL, backlog=512)
        self._path.chmod(0o600)

    def close(self) -> None:
        if self._server:
            self._server.close()
        self._path.unlink(missing_ok=True)

    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        try:
            with suppress(ConnectionError, asyncio.IncompleteReadError):
                try:
                    caller = self._caller_of(_peer_pid(writer.get_extra_info("socket")))
                    await self._answer(caller, *await _request(reader), reader, writer)
                except Refusal as refusal:
                    await _send(writer, error=refusal.as_json())
        finally:
            writer.close()

    async def _answer(
        self,
        caller: Caller,
        name: str,
        payload: object,
        reader: asyncio.StreamReader,
        writer: asyncio.StreamWriter,
    ) -> None:
        operation, serving = self._router.table.find(name), asyncio.current_task()
        assert serving

        async def end_on_hang_up() -> None:
            with suppress(ConnectionError):
                await reader.read(1)
            serving.cancel()

        # A change runs to its end whether or not its caller waits for the answer.
        listening = self._tasks.spawn(end_on_hang_up()) if operation.reads else None
        try:
            if not operation.streams:
                return await _send(writer, result=await self._router.call(caller, name, payload))
            async with aclosing(self._router.watch(caller, name, payload)) as events:
                async for event in events:
                    await _send(writer, event=event)
            await _send(writer, result={})
        finally:
            if listening:
                listening.cancel()


async def _request(reader: asyncio.StreamReader) -> tuple[str, object]:
    try:
        request = from_json(await reader.readuntil())
        protocol, name, payload = request["protocol"], str(request["operation"]), request["input"]
    except asyncio.LimitOverrunError:
        raise call_too_large() from None
    except (ValueError, TypeError, KeyError) as error:
        raise Refusal(
            "invalid_input", f"The request can't be read: {error}.", "Send valid JSON, in UTF-8."
        ) from None
    if protocol != PROTOCOL:
        raise Refusal(
            "version_mismatch", "The running host is of another version of Lookout.", "Restart the host."
        )
    return name, payload


async def _send(writer: asyncio.StreamWriter, **line: object) -> None:
    if writer.is_closing():
        raise ConnectionResetError
    writer.write(to_json(line) + b"\n")
    await writer.drain()
