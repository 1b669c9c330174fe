"""Our own loop: ask the model, run its calls, and go on until it has nothing left to answer.

It starts from whatever the log holds, so a new turn, a retry and a restart are all the same path.
"""

import asyncio

from lookout.chats.calls import Calls
from lookout.chats.entries import ResultEntry
from lookout.chats.live import LiveTurn
from lookout.chats.records import Chat
from lookout.chats.repeats import Repeats
from lookout.chats.steps import Steps
from lookout.chats.tool import Access
from lookout.models.messages import Call
from lookout.runtimes.turnstile import Turnstile

Running = asyncio.Task[ResultEntry]


class Loop:
    name = "lookout"

    def __init__(self, steps: Steps, calls: Calls) -> None:
        self._steps = steps
        self._calls = calls
        self._turnstile = Turnstile()

    def drives(self, chat: Chat) -> bool:
        return True

    async def run(self, live: LiveTurn) -> None:
        repeats = Repeats()
        while True:
            if calls := self._calls.due(live):
                await self._turnstile.enter()
                results = await self._run_together(live, calls)
                self._calls.step_finished(live)
                if warning := repeats.check(calls, results):
                    live.record(warning)
            await self._turnstile.enter()
            if not live.catch_up():
                return
            await self._steps.take(live, self.name)

    async def _run_together(self, live: LiveTurn, calls: list[Call]) -> list[ResultEntry]:
        """Each call waits only for the earlier ones that it conflicts with."""
        if len(calls) == 1:  # It starts before anything else is served, and watchers are told while it runs.
            return [await self._calls.run(live, calls[0])]

        async def after(earlier: list[Running], call: Call) -> ResultEntry:
            if earlier:
                await asyncio.wait(earlier)
                for task in earlier:
                    task.result()
            return await self._calls.run(live, call)

        running: list[tuple[Access, Running]] = []
        try:
            async with asyncio.TaskGroup() as group:
                for call in calls:
                    access = self._calls.access(live, call)
                    earlier = [task for other, task in running if access.conflicts(other)]
                    running.append((access, group.create_task(after(earlier, call))))
        except ExceptionGroup as failures:
            raise failures.exceptions[0] from None
        return [task.result() for _, task in running]
