"""Gives each running turn a task, and records how it ends. An idle chat holds no memory."""

import asyncio
import logging
from collections.abc import Callable
from functools import partial

from lookout.chats.cause import LOOKOUT, Sender
from lookout.chats.directory import Chats
from lookout.chats.live import Handover, LiveTurn, Runtime
from lookout.chats.records import Chat, Halt, Problem
from lookout.chats.seams import Seams
from lookout.chats.turns import Turns
from lookout.store.database import Database
from lookout.system.errors import DISK_PROBE, Refusal, explain
from lookout.system.redactor import Redactor
from lookout.system.tasks import Tasks

logger = logging.getLogger(__name__)


class Runner:
    def __init__(
        self,
        db: Database,
        redactor: Redactor,
        tasks: Tasks,
        chats: Chats,
        turns: Turns,
        seams: Seams,
        go_live: Callable[[str], LiveTurn],
    ) -> None:
        self._db = db
        self._redactor = redactor
        self._tasks = tasks
        self._chats = chats
        self._turns = turns
        self._seams = seams
        self._go_live = go_live
        self._driving: dict[str, asyncio.Task[None]] = {}
        self._stopping: dict[str, asyncio.Task[None]] = {}
        self._closed = False
        self.runtimes: list[Runtime] = []
        """A turn runs on the first one that drives its chat."""
        self.live: dict[str, LiveTurn] = {}
        self.unrecorded: dict[str, Problem] = {}
        """Turns that have ended, and can't say so in the database until the disk has room."""
        turns.on_runnable.append(self.launch)

    def launch(self, id: str) -> None:
        if not self._closed and id not in self._driving and id not in self._stopping:
            self._driving[id] = self._tasks.spawn(self._drive(id))

    def give_up(self, id: str, problem: Problem) -> None:
        """Fail an open turn without running it."""
        self._driving[id] = self._tasks.spawn(self._finish(id, Halt("failed", problem)))

    async def stop(self, chat: Chat, by: Sender, *, for_good: bool = False) -> None:
        """End a chat's turn, its subagents and every process that they started. Other agents' messages and
        routines then have their turn, unless it is `for_good`."""
        seen: set[str] = set()
        # Until none is new: a call that was on its way may have started one more subagent.
        while family := [each for each in self._chats.family(chat) if each.chat not in seen]:
            seen.update(each.chat for each in family)
            with self._db.transaction():
                for each in family if for_good else ():
                    self._turns.keep_waiting(each.chat, everything=True)
            await asyncio.shield(asyncio.gather(*self._begin_stopping(family, by)))
        if problem := next((self.unrecorded[id] for id in seen if id in self.unrecorded), None):
            message = f"Its work was ended, but the stop is not saved yet. {problem.message}"
            raise Refusal(problem.code, message, problem.next)

    def shelve(self, chat: Chat) -> None:
        """Stop for good a chat that has been stopped, and has only been sent more since."""
        with self._db.transaction():
            self._turns.keep_waiting(chat.chat, everything=True)
            self._record_stop(chat.chat, LOOKOUT, None, cuts=False)

    def close(self) -> None:
        """Start nothing more. Turns in flight stay open on disk, exactly as after a crash."""
        self._closed = True

    async def _drive(self, id: str) -> None:
        try:
            await self._run(id)
            halt = Halt("done")
        except Halt as raised:
            halt = raised
        except Exception as error:
            if not isinstance(error, Refusal):
                logger.exception("The turn of chat %s failed", id)
            halt = Halt("failed", Problem.of(explain(error)))
        await self._finish(id, halt)

    async def _finish(self, id: str, halt: Halt) -> None:
        while id not in self._stopping and not self._try(id, partial(self._settle, id, halt)):
            halt = Halt("failed", self.unrecorded[id])
            await asyncio.sleep(DISK_PROBE)

    async def _run(self, id: str) -> None:
        for prepare in self._seams.prepare:
            turn = self._chats.open_turn(id)
            assert turn
            await prepare(self._chats.get(id), turn)
        live = self.live[id] = self._go_live(id)
        runtime = next(each for each in self.runtimes if each.drives(live.chat))
        while True:
            try:
                await runtime.run(live)
                break
            except Handover as handover:
                runtime = next(each for each in self.runtimes if each.name == handover.runtime)
        for finish in self._seams.finishing:
            await finish(live.chat, live.turn)

    def _settle(self, id: str, halt: Halt) -> None:
        problem = halt.problem and Problem(**self._redactor.json(halt.problem.model_dump()))
        turn = self._chats.open_turn(id)
        self.live.pop(id, None)
        if turn and halt.state != "running" and halt.state != "parked":
            self._turns.close(turn, halt.state, problem)
        elif turn and problem:
            self._turns.pause(turn, "parked" if halt.state == "parked" else "running", problem, halt.until)
        if problem:
            logger.info("Chat %s: %s: %s", id, halt.state, problem.message)

    def _begin_stopping(self, family: list[Chat], by: Sender) -> list[asyncio.Task[None]]:
        """All at once, or a subagent would work on, and wake its parent, while another was being ended."""
        stops: list[asyncio.Task[None]] = []
        for each in family:
            if each.chat not in self._stopping:
                if task := self._driving.get(each.chat):
                    task.cancel()
                self._stopping[each.chat] = self._tasks.spawn(self._stop(each, by, after=stops[-1:]))
            stops.append(self._stopping[each.chat])
        return stops

    async def _stop(self, chat: Chat, by: Sender, after: list[asyncio.Task[None]]) -> None:
        """`after` keeps the records in order: a parent's before its subagents'."""
        id = chat.chat
        # A subagent in line may get its turn from the very place that this stop frees.
        cuts = bool(chat.parent or self._chats.open_turn(id))
        try:
            if task := self._driving.get(id):
                await asyncio.wait([task])
            for end_work in self._seams.stopping:
                try:
                    await end_work(chat)
                except Exception:
                    logger.exception("%s failed; the rest of chat %s is still ended", end_work, id)
            if after:
                await asyncio.wait(after)
        finally:
            del self._stopping[id]
            live = self.live.pop(id, None)

        async def keep_trying() -> None:
            while not self._try(id, record):
                await asyncio.sleep(DISK_PROBE)

        record = partial(self._record_stop, id, by, live, cuts)
        if not self._try(id, record):
            self._driving[id] = self._tasks.spawn(keep_trying())

    def _record_stop(self, id: str, by: Sender, live: LiveTurn | None, cuts: bool) -> None:
        with self._db.transaction():
            turn = self._chats.open_turn(id)
            if turn and cuts:
                if live:
                    live.keep_partial_reply()
                self._turns.close(turn, "stopped", by=by, printed=live.stream.printed if live else None)
            elif turn:  # A message came in while an idle chat was being stopped.
                self._turns.resume(id)
            else:
                self._turns.keep_waiting(id)
                self._turns.advance(id)
            for listener in self._seams.stopped if self._chats.find(id) else ():
                listener(self._chats.get(id))

    def _try(self, id: str, record: Callable[[], None]) -> bool:
        """Let go of a chat and record why. If that fails, its task keeps it and nothing else is launched."""
        task, before = self._driving.pop(id, None), self.unrecorded.pop(id, None)
        try:
            record()
        except Exception as error:
            if not (before or isinstance(error, Refusal)):
                logger.exception("The end of chat %s's turn could not be recorded", id)
            if task:
                self._driving[id] = task
            self.unrecorded[id] = Problem.of(explain(error))
            self._chats.changed(id)
            return False
        return True
