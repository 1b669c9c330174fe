"""Gives each running turn a task, and records how it ends. An idle chat holds no memory."""

import asyncio
import logging
from collections.abc import Callable

from lookout.chats.cause import Sender
from lookout.chats.directory import Chats
from lookout.chats.live import Handover, LiveTurn, Runtime
from lookout.chats.records import Chat, Halt, Problem
from lookout.chats.seams import Seams
from lookout.chats.turns import Turns
from lookout.store.database import Database
from lookout.system.errors import Refusal, explain
from lookout.system.redactor import Redactor
from lookout.system.tasks import Tasks

logger = logging.getLogger(__name__)

_DISK_PROBE = 2.0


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
        """Turns that have failed, and can't say so in the database until the disk has room."""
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
        for each in self._chats.family(chat):
            if for_good:
                self._turns.keep_waiting(each.chat, everything=True)
            if each.chat not in self._stopping:
                self._stopping[each.chat] = self._tasks.spawn(self._stop(each, by))
            await asyncio.shield(self._stopping[each.chat])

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
        while id not in self._stopping and not self._settle(id, halt):
            halt = Halt("failed", self.unrecorded[id])
            await asyncio.sleep(_DISK_PROBE)  # A durable timer needs the very disk that is full.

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

    def _settle(self, id: str, halt: Halt) -> bool:
        problem = halt.problem and Problem(**self._redactor.json(halt.problem.model_dump()))
        task, turn = self._driving.pop(id), self._chats.open_turn(id)
        self.live.pop(id, None)
        self.unrecorded.pop(id, None)
        try:
            if turn and halt.state != "running" and halt.state != "parked":
                self._turns.close(turn, halt.state, problem)
            elif turn and problem:
                self._turns.pause(
                    turn, "parked" if halt.state == "parked" else "running", problem, halt.until
                )
        except Exception as error:
            self._driving[id], self.unrecorded[id] = task, Problem.of(explain(error))
            self._chats.changed(id)
            return False
        if problem:
            logger.info("Chat %s: %s: %s", id, halt.state, problem.message)
        return True

    async def _stop(self, chat: Chat, by: Sender) -> None:
        id, turn = chat.chat, self._chats.open_turn(chat.chat)
        try:
            if task := self._driving.get(id):
                task.cancel()
                await asyncio.wait([task])
            for end_work in self._seams.stopping:
                await end_work(chat)
        finally:
            del self._stopping[id]
            self._driving.pop(id, None)
            self.unrecorded.pop(id, None)
            live = self.live.pop(id, None)
        with self._db.transaction():
            now_open = self._chats.open_turn(id)
            if turn and now_open:
                if live:
                    live.keep_partial_reply()
                self._turns.close(now_open, "stopped", by=by, printed=live.stream.printed if live else None)
            elif now_open:  # A message came in while an idle chat was being stopped.
                self._turns.resume(id)
            else:
                self._turns.keep_waiting(id)
                self._turns.advance(id)
            for listener in self._seams.stopped if self._chats.find(id) else ():
                listener(self._chats.get(id))
