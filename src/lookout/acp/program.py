"""An agent's process as a stream of JSON-RPC messages. Whatever else it prints is kept, to explain a failure."""

import asyncio
import json
import os
from collections import deque
from contextlib import suppress
from pathlib import Path

from lookout.acp.catalogue import Launch
from lookout.models.loose import parsed, record
from lookout.system.errors import Refusal
from lookout.system.processes import Processes
from lookout.system.redactor import Redactor
from lookout.system.shapes import Json

LONGEST_MESSAGE = 64 << 20
_KEPT = 600
_CHUNK = 1 << 16


class Program:
    """The SDK's `Transport`. The process is marked as `chat`'s, like any command of it."""

    def __init__(
        self, processes: Processes, redactor: Redactor, launch: Launch, folder: Path, chat: str
    ) -> None:
        self._loop = asyncio.get_running_loop()
        self._masked = redactor.stream()
        self._messages: deque[Json] = deque()
        self._arrived = asyncio.Event()
        self._line, self._unsent, self._noise = bytearray(), bytearray(), b""
        (stdin, self._input), (self._errors, stderr) = os.pipe(), os.pipe()
        self._open = True
        try:
            self._process = processes.start(
                launch.command,
                folder=folder,
                env=launch.env,
                chat=chat,
                on_output=self._read,
                stdin=stdin,
                stderr=stderr,
            )
        except OSError as error:
            self._close_pipes()
            raise Refusal(
                "runtime_missing",
                f"{launch.runtime.title} can't start: {error.filename}: {error.strerror}.",
                "Check its command with `lookout runtime list`, then retry.",
            ) from None
        finally:
            os.close(stdin)
            os.close(stderr)
        os.set_blocking(self._input, False)
        os.set_blocking(self._errors, False)
        self._loop.add_reader(self._errors, self._read_errors)
        self.exited = self._process.exited
        self.exited.add_done_callback(self._on_exit)

    @property
    def last_words(self) -> str:
        return " ".join((self._noise + self._line[-_KEPT:]).decode(errors="replace").split())[-_KEPT:]

    async def send(self, message: Json) -> None:
        self._unsent += json.dumps(message).encode() + b"\n"
        self._write()

    async def receive(self) -> Json | None:
        while not self._messages and not self.exited.done():
            self._arrived.clear()
            await self._arrived.wait()
        return self._messages.popleft() if self._messages else None

    async def close(self) -> None:
        """End it, and all that it started."""
        self._close_pipes()
        await self._process.end()

    def _read(self, chunk: bytes) -> None:
        *ends, rest = chunk.split(b"\n")
        for end in ends:
            line, self._line = bytes(self._line + end), bytearray()
            # Noise that ended without a newline must not cost the message that follows it.
            message = record(parsed(line[max(line.find(b'{"'), 0) :])) if b"jsonrpc" in line else {}
            if "jsonrpc" in message:
                self._messages.append(message)
                self._arrived.set()
            else:
                self._keep(line + b"\n")
        self._line += rest
        if len(self._line) > LONGEST_MESSAGE:
            self._line.clear()

    def _read_errors(self) -> None:
        with suppress(BlockingIOError):
            if chunk := os.read(self._errors, _CHUNK):
                self._keep(self._masked.feed(chunk))
            else:
                self._loop.remove_reader(self._errors)

    def _keep(self, noise: bytes) -> None:
        self._noise = (self._noise + noise[-_KEPT:])[-_KEPT:]

    def _write(self) -> None:
        if not self._open:
            return
        try:
            del self._unsent[: os.write(self._input, self._unsent[:_CHUNK])]
        except BlockingIOError:
            pass
        except OSError:  # It has gone, which `receive` will say.
            self._unsent.clear()
        if self._unsent:
            self._loop.add_writer(self._input, self._write)
        else:
            self._loop.remove_writer(self._input)

    def _on_exit(self, _: object) -> None:
        if self._open:
            self._read_errors()
        self._arrived.set()

    def _close_pipes(self) -> None:
        if self._open:
            self._open = False
            self._loop.remove_writer(self._input)
            self._loop.remove_reader(self._errors)
            os.close(self._input)
            os.close(self._errors)
