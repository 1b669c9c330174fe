"""Work that nobody awaits: kept from the garbage collector, logged if it fails, ended with the host."""

import asyncio
import logging
from collections.abc import Coroutine
from typing import Any

logger = logging.getLogger(__name__)

_CANCEL_AGAIN = 0.05


def cancel_surely(task: asyncio.Future[Any]) -> None:
    """One cancellation can get lost: `wait_for` and `gather` drop it for a result or an error of the same moment.
    Only for work that has nothing to wait for on its way out."""
    if task.cancel():
        task.get_loop().call_later(_CANCEL_AGAIN, cancel_surely, task)


class Tasks:
    def __init__(self) -> None:
        self._running: set[asyncio.Task[None]] = set()

    def spawn(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        task = asyncio.get_running_loop().create_task(work)
        self._running.add(task)
        task.add_done_callback(self._finished)
        return task

    def _finished(self, task: asyncio.Task[None]) -> None:
        self._running.discard(task)
        if not task.cancelled() and (error := task.exception()):
            logger.error("A background task failed", exc_info=error)

    async def close(self) -> None:
        while self._running:
            for task in self._running:
                task.cancel()
            await asyncio.wait(self._running)
