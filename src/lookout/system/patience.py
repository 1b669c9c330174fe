"""Timing another program. It sleeps when the machine does, so a suspend doesn't count against it."""

import asyncio
from collections.abc import Iterable, Sequence
from typing import Any

from lookout.system.clock import Clock


def awake_time(clock: Clock) -> float:
    return asyncio.get_running_loop().time() + clock.offset


async def first_of(clock: Clock, futures: Iterable[asyncio.Future[Any]], seconds: float) -> None:
    """Returns when one is done, the time is up, or the clock is moved."""
    moved: asyncio.Future[None] = asyncio.get_running_loop().create_future()

    def wake() -> None:
        moved.cancel()

    clock.on_jump.append(wake)
    try:
        await asyncio.wait([*futures, moved], timeout=seconds, return_when=asyncio.FIRST_COMPLETED)
    finally:
        asyncio.get_running_loop().call_soon(clock.on_jump.remove, wake)


async def within(clock: Clock, futures: Sequence[asyncio.Future[Any]], seconds: float) -> bool:
    """Whether one is done in that time."""
    deadline = awake_time(clock) + seconds
    while not (done := any(each.done() for each in futures)) and (left := deadline - awake_time(clock)) > 0:
        await first_of(clock, futures, left)
    return done
