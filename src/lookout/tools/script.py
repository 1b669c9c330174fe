"""Runs a command that a project's own file asks for, to its end or its time limit."""

import asyncio
import tempfile
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

from lookout.chats.records import Chat
from lookout.system.clock import Clock
from lookout.system.processes import Processes
from lookout.tools.output import Output
from lookout.tools.shell import Shell, how_it_ended


@dataclass(frozen=True)
class Finished:
    output: str
    failure: str | None
    """How it failed, as a clause. None if it succeeded."""


class Scripts:
    def __init__(self, clock: Clock, processes: Processes, shell: Shell) -> None:
        self._clock = clock
        self._processes = processes
        self._shell = shell

    async def run(
        self,
        chat: Chat,
        command: str,
        folder: Path,
        variables: Mapping[str, str],
        limit: float,
        stdin: bytes = b"",
    ) -> Finished:
        """With `sh -c`, marked as the chat's and masked like any of its commands."""
        env, output = (
            await self._shell.env_for(chat) | dict(variables),
            Output(self._shell.new_output_file(chat)),
        )
        with tempfile.TemporaryFile() as given:
            given.write(stdin)
            given.seek(0)
            process = self._processes.start(
                ["/bin/sh", "-c", command],
                folder=folder,
                env=env,
                chat=chat.chat,
                on_output=output.add,
                stdin=given.fileno(),
            )
        try:
            async with self._within(limit):
                code = await process.wait()
            failure = f"ended with {how_it_ended(code)}" if code else None
        except TimeoutError:
            failure = f"was ended after {f'{limit / 60:g} minutes' if limit >= 120 else f'{limit:g} seconds'}"
        finally:
            if not process.exited.done():
                await process.end()
            output.close()
        return Finished(output.text().strip(), failure)

    @asynccontextmanager
    async def _within(self, seconds: float) -> AsyncIterator[None]:
        """A timeout that also runs out when the clock is moved past it."""
        due = self._clock.now() + seconds

        def on_jump() -> None:
            if not timeout.expired():
                timeout.reschedule(asyncio.get_running_loop().time() + due - self._clock.now())

        async with asyncio.timeout(seconds) as timeout:
            self._clock.on_jump.append(on_jump)
            try:
                yield
            finally:
                self._clock.on_jump.remove(on_jump)
