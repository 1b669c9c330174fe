"""One call between two machines: whole messages each way, cut into frames, with a window that the reader opens."""

import asyncio
import json
from collections.abc import Awaitable, Callable
from enum import IntEnum

from lookout.operations.table import LARGEST_CALL, call_too_large
from lookout.system.errors import Refusal

PIECE = 128 * 1024
WINDOW = 1024 * 1024
LARGEST_MESSAGE = LARGEST_CALL + 1024 * 1024
_PER_FRAME = 512
"""What a frame costs beyond its bytes, so that small ones fill the window too."""


class Frame(IntEnum):
    PART = 1
    """More of this message follows."""
    MESSAGE = 2
    LAST_MESSAGE = 3
    END = 4
    FAIL = 5
    CREDIT = 6


class Channel:
    def __init__(self, send: Callable[[Frame, bytes], Awaitable[None]]) -> None:
        self._send = send
        self._frames: asyncio.Queue[tuple[Frame, bytes]] = asyncio.Queue()
        self._credit = WINDOW
        self._credited = asyncio.Event()
        self._owed = 0
        self._failure: Refusal | None = None
        self.finished = False
        """The other end has sent its last."""
        self.serving: asyncio.Task[None] | None = None

    def take(self, kind: Frame, body: bytes) -> None:
        if kind == Frame.CREDIT:
            self._credit += int.from_bytes(body)
            self._credited.set()
        elif kind == Frame.FAIL:
            self.fail(Refusal(**json.loads(body)))
        else:
            self.finished = kind in (Frame.LAST_MESSAGE, Frame.END)
            self._frames.put_nowait((kind, body))

    def fail(self, refusal: Refusal) -> None:
        """What has come already is still read first."""
        self._failure, self.finished = self._failure or refusal, True
        self._frames.put_nowait((Frame.FAIL, b""))
        self._credited.set()
        if self.serving:
            self.serving.cancel()

    async def write(self, message: bytes, *, last: bool = False) -> None:
        if len(message) > LARGEST_MESSAGE:
            raise call_too_large()
        for at in range(0, len(message) or 1, PIECE):
            while self._credit <= 0 and not self._failure:
                self._credited.clear()
                await self._credited.wait()
            if self._failure:
                raise self._failure
            piece = message[at : at + PIECE]
            self._credit -= len(piece) + _PER_FRAME
            whole = Frame.LAST_MESSAGE if last else Frame.MESSAGE
            await self._send(Frame.PART if at + PIECE < len(message) else whole, piece)

    async def end(self) -> None:
        await self._send(Frame.END, b"")

    async def refuse(self, refusal: Refusal) -> None:
        await self._send(Frame.FAIL, json.dumps(refusal.as_json(), default=str).encode())

    async def read(self) -> bytes | None:
        """The next message; None at the end."""
        pieces, size = [], 0
        while True:
            kind, piece = await self._frames.get()
            if kind == Frame.FAIL:
                assert self._failure
                raise self._failure
            if kind == Frame.END:
                return None
            pieces.append(piece)
            if (size := size + len(piece)) > LARGEST_MESSAGE:
                raise call_too_large()
            self._owed += len(piece) + _PER_FRAME
            if self._owed >= WINDOW // 4 and not self.finished:
                owed, self._owed = self._owed, 0
                await self._send(Frame.CREDIT, owed.to_bytes(4))
            if kind != Frame.PART:
                return b"".join(pieces)
