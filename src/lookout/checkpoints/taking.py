"""Takes a snapshot before each turn, and another at its end.

On our own loop the first request goes out while the snapshot is taken, and tools wait for it. A turn
whose snapshot fails still runs, and says that it has no checkpoint.
"""

import asyncio
import logging
from collections.abc import Callable
from contextlib import suppress

from lookout.chats.directory import Chats
from lookout.chats.entries import NoticeEntry
from lookout.chats.log import Log
from lookout.chats.records import Chat, Problem, Turn
from lookout.chats.seams import Pending, Proceed
from lookout.chats.tool import Outcome
from lookout.checkpoints.diffs import FileStats, shown
from lookout.checkpoints.listing import TooLarge
from lookout.checkpoints.records import Changed, Checkpoint, Checkpoints
from lookout.system.clock import Clock
from lookout.system.errors import Refusal, explain
from lookout.system.tasks import Tasks

logger = logging.getLogger(__name__)

FILES_ON_A_CARD = 20
_TRY_A_HUGE_FOLDER_EVERY = 600


class Taking:
    def __init__(
        self,
        clock: Clock,
        tasks: Tasks,
        chats: Chats,
        log: Log,
        checkpoints: Checkpoints,
        tools_wait: Callable[[Chat], bool],
    ) -> None:
        """`tools_wait` says whether all of a chat's tool calls pass through `around_tool`."""
        self._clock = clock
        self._tasks = tasks
        self._chats = chats
        self._log = log
        self._checkpoints = checkpoints
        self._tools_wait = tools_wait
        self._under_way: dict[str, asyncio.Task[None]] = {}
        self._no_calls_yet: set[str] = set()
        self._huge: dict[str, tuple[float, TooLarge]] = {}

    async def prepare(self, chat: Chat, turn: Turn) -> None:
        await self.caught_up(chat.chat)
        if found := self._checkpoints.find(chat.chat, turn.number):
            if found.after:  # The turn was taken up again.
                self._checkpoints.end(chat.chat, turn.number, None, None)
            return
        self._begin(chat.chat, self._tasks.spawn(self._before(chat, turn.number)))
        if self._tools_wait(chat):
            self._no_calls_yet.add(chat.chat)
        else:
            await self.caught_up(chat.chat)

    async def around_tool(self, pending: Pending, proceed: Proceed) -> Outcome:
        await self.caught_up(pending.use.chat)
        self._no_calls_yet.discard(pending.use.chat)
        return await proceed()

    async def finishing(self, chat: Chat, turn: Turn) -> None:
        await self.caught_up(chat.chat)
        await self._after(chat, turn.number)

    def settled(self, chat: Chat, turn: Turn) -> None:
        """A turn that ended short doesn't wait for its last snapshot."""
        earlier = self._under_way.get(chat.chat)

        async def after() -> None:
            if earlier:
                await asyncio.wait([earlier])
            await self._after(chat, turn.number)

        if turn.state != "done":
            self._begin(chat.chat, self._tasks.spawn(after()))

    async def caught_up(self, chat: str) -> None:
        """Wait for the snapshots that are being taken for a chat."""
        while (task := self._under_way.get(chat)) and not task.done():
            await asyncio.wait([task])

    def _begin(self, chat: str, task: asyncio.Task[None]) -> None:
        self._under_way[chat] = task
        task.add_done_callback(lambda _: self._under_way.get(chat) is task and self._under_way.pop(chat))

    async def _before(self, chat: Chat, turn: int) -> None:
        checkpoint = Checkpoint(chat=chat.chat, turn=turn)
        try:
            checkpoint.before = await self._take(chat)
        except Exception as error:
            logger.warning("Chat %s has no checkpoint for turn %d: %s", chat.chat, turn, error)
            checkpoint.problem = Problem.of(explain(error))
        if not self._chats.find(chat.chat):
            return
        self._checkpoints.add(checkpoint)
        previous = self._checkpoints.find(chat.chat, turn - 1)
        if (problem := checkpoint.problem) and not (previous and previous.problem == problem):
            title = "Checkpoint skipped" if problem.code == "folder_too_large" else "Checkpoint failed"
            data = {"detail": f"{problem.message} {problem.next}"}
            self._log.append(chat.chat, turn, NoticeEntry(topic="checkpoint", title=title, data=data))

    async def _take(self, chat: Chat) -> str:
        until, refusal = self._huge.pop(chat.folder, (0, None))
        try:
            if refusal and self._clock.now() < until:
                raise refusal.with_traceback(None)
            return await self._checkpoints.snapshots_of(chat).take()
        except TooLarge as error:
            self._huge[chat.folder] = (
                until if error is refusal else self._clock.now() + _TRY_A_HUGE_FOLDER_EVERY,
                error,
            )
            raise

    async def _after(self, chat: Chat, turn: int) -> None:
        found, untouched = self._checkpoints.find(chat.chat, turn), chat.chat in self._no_calls_yet
        self._no_calls_yet.discard(chat.chat)
        if not (found and found.before):
            return
        with suppress(Refusal, OSError):  # The turn's changes are then read against what comes next.
            after = found.before if untouched else await self._take(chat)
            files = (
                []
                if after == found.before
                else await self._checkpoints.between(chat, found.before, after).files()
            )
            changed = Changed(
                count=len(files),
                added=sum(file.added for file in files),
                removed=sum(file.removed for file in files),
                files=[FileStats(**dict(shown(file))) for file in files[:FILES_ON_A_CARD]],
            )
            self._checkpoints.end(chat.chat, turn, after, changed if files else None)
