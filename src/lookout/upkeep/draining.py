"""Brings every turn to a safe point, so that the host can go down without cutting a request or a command."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from lookout.chats.entries import unanswered
from lookout.chats.live import LiveTurn
from lookout.chats.records import Chat, Halt, Problem, Turn
from lookout.chats.runner import Runner
from lookout.chats.seams import Passage, Pending, Proceed
from lookout.chats.tool import Outcome
from lookout.store.timers import Timers
from lookout.system.clock import Clock

_RESTARTING = Problem(
    code="restarting", message="Paused while Lookout restarts.", next="It goes on by itself."
)


class Draining:
    def __init__(self, clock: Clock, timers: Timers, runner: Runner) -> None:
        self._clock = clock
        self._timers = timers
        self._runner = runner
        self._draining = False
        self._stirred = asyncio.Event()

    async def drain(self, patience: float) -> int:
        """Let each step finish and begin no other. Returns how many were still going when patience ran out."""
        self._draining = True
        self._timers.stop()
        with suppress(TimeoutError):
            async with asyncio.timeout(patience):
                while self._busy():
                    self._stirred.clear()
                    await self._stirred.wait()
        return self._busy()

    @asynccontextmanager
    async def gate(self, passage: Passage) -> AsyncIterator[None]:
        """The turn's timer is due at once, and the next host is the first to fire it."""
        if self._draining and passage.purpose == "step":
            raise Halt("running", _RESTARTING, until=self._clock.now())
        yield

    async def around_tool(self, pending: Pending, proceed: Proceed) -> Outcome:
        self._stirred.set()
        return await proceed()

    def stirred(self, chat: Chat, turn: Turn) -> None:
        self._stirred.set()

    def _busy(self) -> int:
        return sum(not _only_waits(live) for live in self._runner.live.values())


def _only_waits(live: LiveTurn) -> bool:
    """For an answer, or in calls that a restart picks up, such as one that waits for a subagent."""
    started = [call for call, started in unanswered(live.context.entries) if started]
    if not all(call.name in live.tools and live.tools[call.name].resumable for call in started):
        return False
    return bool(started) or live.turn.state == "question"
