"""A connection rarely survives a sleep, and says nothing when it hasn't. So a request that slept is made again."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from lookout.chats.seams import Passage
from lookout.models.model import ModelFailure

LOOK_EVERY = 5.0
SHORTEST_SLEEP = 30


def time_asleep() -> float:
    """Grows by the length of each sleep, in which the monotonic clock stands still."""
    return time.time() - time.monotonic()


@asynccontextmanager
async def cut_after_sleep(passage: Passage) -> AsyncIterator[None]:
    loop, before = asyncio.get_running_loop(), time_asleep()

    looking: asyncio.TimerHandle

    def look() -> None:
        nonlocal looking
        if time_asleep() - before > SHORTEST_SLEEP:
            cut.reschedule(loop.time())
        else:
            looking = loop.call_later(LOOK_EVERY, look)

    looking = loop.call_later(LOOK_EVERY, look)
    try:
        async with asyncio.timeout(None) as cut:
            yield
    except TimeoutError:
        if not cut.expired():
            raise
        raise ModelFailure(
            "offline", "This machine slept in the middle of a request.", "It is sent again."
        ) from None
    finally:
        looking.cancel()
