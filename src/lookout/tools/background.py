"""Commands that outlive their step. A chat is woken when one ends, or prints what it watches for."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, field

from lookout.chats.cause import Cause
from lookout.chats.directory import Chats
from lookout.chats.entries import NoticeEntry
from lookout.chats.records import Chat
from lookout.chats.tool import Outcome
from lookout.chats.turns import Turns
from lookout.chats.views import Shell as ShellRow
from lookout.store.database import Database
from lookout.system.clock import Clock
from lookout.system.errors import DISK_PROBE, Refusal
from lookout.system.processes import Process
from lookout.system.shapes import Json
from lookout.system.tasks import Tasks
from lookout.system.text import opening_words
from lookout.tools.output import Output, prune, tail_of
from lookout.tools.pattern import Pattern
from lookout.tools.shell import Shell, how_it_ended

MOST_PER_CHAT = 20
_TOLD_OUTPUT = 4000


@dataclass
class Running:
    id: str
    chat: Chat
    command: str
    cause: Cause
    started: float
    output: Output
    pattern: Pattern | None
    process: Process = field(init=False)


class Background:
    def __init__(
        self, db: Database, clock: Clock, tasks: Tasks, chats: Chats, turns: Turns, shell: Shell
    ) -> None:
        self._db = db
        self._clock = clock
        self._tasks = tasks
        self._chats = chats
        self._turns = turns
        self._shell = shell
        self._running: dict[str, dict[str, Running]] = {}

    def of(self, chat: str) -> list[Running]:
        return list(self._running.get(chat, {}).values())

    async def start(
        self,
        chat: Chat,
        command: str,
        cause: Cause,
        *,
        timeout: float | None = None,
        pattern: Pattern | None = None,
    ) -> Outcome:
        env = await self._shell.env_for(chat)
        if len(self.of(chat.chat)) >= MOST_PER_CHAT:
            raise Refusal(
                "too_many_commands",
                f"{MOST_PER_CHAT} background commands are running already.",
                "Stop one first.",
            )
        path = self._shell.new_output_file(chat)
        job = Running(
            path.stem, chat, command, cause, self._clock.now(), Output(path, always_saved=True), pattern
        )
        try:
            self._db.insert("commands", {"id": job.id, "chat": chat.chat, "command": command, "cause": cause})
            job.process = self._shell.start(chat, command, env, lambda chunk: self._printed(job, chunk))
        except BaseException:
            job.output.close()
            self._db.run("DELETE FROM commands WHERE id = ?", job.id)
            raise
        self._running.setdefault(chat.chat, {})[job.id] = job
        self._tasks.spawn(self._follow(job, timeout))
        self._chats.changed(chat.chat)
        self.prune_files(chat)
        wake = "prints a match or ends" if pattern else "ends"
        text = f"Started in the background as {job.id}. Its output goes to {path}. You will be woken when it {wake}."
        return Outcome(text, {"background": job.id})

    def watch(self, job: Running, pattern: Pattern) -> None:
        job.pattern = pattern
        self._chats.changed(job.chat.chat)

    async def stop(self, job: Running) -> None:
        """Whoever stops a command knows that it ended, so it wakes nobody."""
        self._forget(job)
        self._store(lambda: self._delete_row(job.id))
        await job.process.end()

    def prune_files(self, chat: Chat) -> None:
        prune(self._shell.output_file(chat, "any").parent, {job.id for job in self.of(chat.chat)})

    def describe(self, chat: Chat) -> Json:
        jobs, now = self.of(chat.chat), self._clock.now()
        shells = [
            ShellRow(
                id=job.id,
                command=job.command,
                running_for=int(now - job.started),
                watching=job.pattern.source if job.pattern else None,
            )
            for job in jobs
        ]
        return {"shells": shells} | ({"background": True} if any(job.pattern for job in jobs) else {})

    async def stopping(self, chat: Chat) -> None:
        """The chat's processes are ended right after this, all together."""
        if not (jobs := self.of(chat.chat)):
            return

        def tell() -> None:
            for job in jobs:
                text = f"The background command {job.id} was ended when this chat was stopped: {job.command}"
                if self._delete_row(job.id):
                    self._turns.tell(chat, _notice(job.id, job.command, "was stopped", text))

        for job in jobs:
            self._forget(job)
        self._store(tell)

    def recover(self) -> None:
        """Every row at start-up is a command that the last host took with it. Its chat is told once."""
        rows = self._db.all("SELECT * FROM commands")

        def tell() -> None:
            for id, chat_id, command, cause in rows:
                if not self._delete_row(id):
                    continue
                chat = self._chats.get(chat_id)
                path = self._shell.output_file(chat, id)
                text = (
                    f"A restart of Lookout stopped the background command {id}: {command}\n"
                    f"Run it again if you still need it. {_so_far(str(path), tail_of(path, _TOLD_OUTPUT))}"
                )
                self._wake(chat, Cause(**cause), _notice(id, command, "was stopped by a restart", text))

        self._store(tell)

    def _printed(self, job: Running, chunk: bytes) -> None:
        job.output.add(chunk)
        if not job.pattern or not self._follows(job):
            return
        try:
            if (line := job.pattern.find(chunk)) is None:
                return
            text = f"The watched command {job.id} printed a match:\n{line}\n"
        except TimeoutError:
            text = f"The pattern on the command {job.id} is too slow to match, so it was dropped.\n"
        job.pattern = None
        text += f"It goes on in the background; call Watch with its id to wait again. Its output is in {job.output.path}"

        def tell() -> None:
            if self._follows(job):
                self._wake(job.chat, job.cause, _notice(job.id, job.command, "matched", text))

        self._store(tell)

    async def _follow(self, job: Running, timeout: float | None) -> None:
        try:
            async with asyncio.timeout(timeout):
                code = await job.process.wait()
            ending, verb = how_it_ended(code), "failed" if code else "finished"
        except TimeoutError:
            await job.process.end()
            ending, verb = f"its timeout of {timeout:g} seconds", "timed out"
        finally:
            job.output.close()
        text = f"The background command {job.id} ended with {ending}: {job.command}\n"
        text += _so_far(str(job.output.path), job.output.latest(_TOLD_OUTPUT))

        def tell() -> None:
            if self._follows(job):
                self._delete_row(job.id)
                self._db.after_commit(lambda: self._forget(job))
                self._wake(job.chat, job.cause, _notice(job.id, job.command, verb, text))

        self._store(tell)

    def _store(self, write: Callable[[], object]) -> None:
        """Commit `write` now; on a full disk, as soon as there is room. A command can't say its news again."""

        def stored() -> bool:
            try:
                with self._db.transaction():
                    write()
            except Refusal as refusal:
                if refusal.code != "disk_full":
                    raise
                return False
            return True

        async def later() -> None:
            while not stored():
                await asyncio.sleep(DISK_PROBE)

        if not stored():
            self._tasks.spawn(later())

    def _wake(self, chat: Chat, cause: Cause, notice: NoticeEntry) -> None:
        self._chats.changed(chat.chat)
        self._turns.tell_if_able(chat, notice, "step", cause)

    def _follows(self, job: Running) -> bool:
        return job.id in self._running.get(job.chat.chat, ())

    def _delete_row(self, id: str) -> bool:
        """False if it has gone with its chat."""
        return self._db.run("DELETE FROM commands WHERE id = ?", id).rowcount > 0

    def _forget(self, job: Running) -> None:
        jobs = self._running.get(job.chat.chat, {})
        jobs.pop(job.id, None)
        if not jobs:
            self._running.pop(job.chat.chat, None)
        self._chats.changed(job.chat.chat)


def _notice(id: str, command: str, verb: str, text: str) -> NoticeEntry:
    return NoticeEntry(
        topic="command", title=f"{opening_words(command, 60)} {verb}", text=text, data={"id": id}
    )


def _so_far(path: str, tail: str) -> str:
    return f"Its output is in {path}, and ends with:\n{tail}" if tail.strip() else "It printed nothing."
