"""What a terminal printed: masked, bounded, and read by each watcher at its own pace."""

import asyncio
import codecs
from collections import deque

from lookout.system.redactor import SHORTEST, Redactor

LONGEST = 256 * 1024
"""Characters."""
_PIECE = 4096
_ECHO_AFTER = 0.02


class Scrollback:
    def __init__(self, redactor: Redactor) -> None:
        self._redactor = redactor
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")
        self._pieces: deque[str] = deque([""])
        self._start = 0
        self.end = 0
        """How many characters were ever printed."""
        self._held = b""
        """It may yet grow into a secret."""
        self._shown = b""
        """The start of `_held` that went out all the same."""
        self._echo: asyncio.TimerHandle | None = None
        self._grew = asyncio.Event()

    def feed(self, chunk: bytes, *, final: bool = False) -> None:
        safe, self._held = self._redactor.scan(self._held + chunk, final=final)
        if self._shown.startswith(safe):
            safe, self._shown = b"", self._shown[len(safe) :]
        else:
            safe, self._shown = safe.removeprefix(self._shown), b""
        self._add(safe)
        if self._echo:
            self._echo.cancel()
        if self._held:
            self._echo = asyncio.get_running_loop().call_later(_ECHO_AFTER, self._show_beginning)

    def since(self, position: int) -> tuple[str, bool]:
        """What follows `position`, and whether that is everything: older output is let go."""
        wanted, pieces = self.end - max(position, self._start), []
        for piece in reversed(self._pieces):
            if wanted <= 0:
                break
            pieces.append(piece[-wanted:])
            wanted -= len(piece)
        text = "".join(reversed(pieces))
        if position >= self._start:
            return text, True
        return text.partition("\n")[2] or text, False  # A line's start is not within a control sequence.

    async def grown(self) -> None:
        await self._grew.wait()

    def _show_beginning(self) -> None:
        """A typed `s` must appear, though a key starts with `sk-`. So a few bytes go out when output pauses."""
        beginning = self._held[: SHORTEST - 1]
        self._add(beginning[len(self._shown) :])
        self._shown = beginning

    def _add(self, data: bytes) -> None:
        text = self._decoder.decode(data)
        if len(self._pieces[-1]) >= _PIECE:
            self._pieces.append("")
        self._pieces[-1] += text
        self.end += len(text)
        while self.end - self._start > LONGEST and len(self._pieces) > 1:
            self._start += len(self._pieces.popleft())
        self._grew.set()
        self._grew = asyncio.Event()
