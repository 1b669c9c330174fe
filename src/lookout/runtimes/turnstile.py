"""Keeps the host answering while many chats are ready at once."""

import asyncio
from collections import deque


class Turnstile:
    """Lets one through in each round of the event loop, in order, so that a caller waits for a few chats' work
    and never for all of it. With nobody ahead, there is no wait at all."""

    def __init__(self) -> None:
        self._line: deque[asyncio.Future[None]] = deque()
        self._turning = False

    async def enter(self) -> None:
        loop = asyncio.get_running_loop()
        if self._turning:
            self._line.append(place := loop.create_future())
            await place
        else:
            self._turning = True
            loop.call_soon(self._turn)

    def _turn(self) -> None:
        while self._line and self._line[0].cancelled():
            self._line.popleft()
        self._turning = bool(self._line)
        if self._turning:
            self._line.popleft().set_result(None)
            asyncio.get_running_loop().call_soon(self._turn)
