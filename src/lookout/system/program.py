"""A process as a stream of JSON-RPC messages. Whatever else it prints is kept, to explain a failure."""

import asyncio
import json
import os
from collections import deque
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from lookout.system.processes import Processes
from lookout.system.redactor import Redactor
from lookout.system.shapes import Json

LONGEST_MESSAGE = 64 << 20
_KEPT = 600
_GRACE = 2
_CHUNK = 1 << 16


class Program:
    """The process is marked as `chat`'s, like any command of it."""

    def __init__(
        self,
        processes: Processes,
        redactor: Redactor,
        argv: Sequence[str],
        env: Mapping[str, str],
        folder: Path,
        chat: str,
    ) -> None:
        self._loop = asyncio.get_running_loop()
        self._masked = redactor.stream()
        self._messages: deque[Json] = deque()
        self._arrived = asyncio.Event()
        self._line, self._unsent, self._noise = bytearray(), bytearray(), b""
        (stdin, self._input), (self._errors, stderr) = os.pipe(), os.pipe()
        self._open = True
        self.ended_by_itself = False
        try:
            self._process = processes.start(
                argv,
                folder=folder,
                env=env,
                chat=chat,
                on_output=self._read,
                stdin=stdin,
                stderr=stderr,
            )
        except OSError:
            self._close_pipes()
            raise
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

    @property
    def ending(self) -> str:
        """In words, once it has exited."""
        code = self.exited.result()
        how = f"was ended by signal {-code}" if code < 0 else f"exited with code {code}"
        return f"It {how}.{f' It said: {self.last_words}' if self.last_words else ''}"

    async def send(self, message: Json) -> None:
        self._unsent += json.dumps(message).encode() + b"\n"
        self._write()

    async def receive(self) -> Json | None:
        while not self._messages and not self.exited.done():
            self._arrived.clear()
            await self._arrived.wait()
        return self._messages.popleft() if self._messages else None

    async def close(self, *, gently: bool = False) -> None:
        """End it, and all that it started. `gently` first gives it a moment to see its input end."""
        self._close_pipes()
        try:
            if gently:
                await asyncio.wait([self.exited], timeout=_GRACE)
        finally:
            await self._process.end()

    def _read(self, chunk: bytes) -> None:
        *ends, rest = chunk.split(b"\n")
        for end in ends:
            line, self._line = bytes(self._line + end), bytearray()
            if message := _message_in(line):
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
            self.ended_by_itself = True
            self._read_errors()
        self._arrived.set()

    def _close_pipes(self) -> None:
        if self._open:
            self._open = False
            self._loop.remove_writer(self._input)
            self._loop.remove_reader(self._errors)
            os.close(self._input)
            os.close(self._errors)


def _message_in(line: bytes) -> Json | None:
    """Noise that ended without a newline must not cost the message that follows it."""
    for start in dict.fromkeys((0, max(line.find(b'{"'), 0))) if b"jsonrpc" in line else ():
        with suppress(ValueError, RecursionError):
            found = json.loads(line[start:].decode("utf-8-sig", "replace"))
            if isinstance(found, dict) and "jsonrpc" in found:
                return found
    return None
