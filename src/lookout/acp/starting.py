"""Starts agents, and remembers of each runtime whether it could be."""

import asyncio
import tempfile
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path

from lookout.acp.catalogue import Catalogue, Launch
from lookout.acp.failures import AUTH_REQUIRED, failure_of
from lookout.acp.session import START_SECONDS, Session, load_sdk
from lookout.chats.records import Problem
from lookout.chats.retries import problem_of
from lookout.models.model import ModelFailure
from lookout.system.clock import Clock
from lookout.system.errors import Refusal
from lookout.system.processes import Processes
from lookout.system.program import Program
from lookout.system.redactor import Redactor

MOST_THROWAWAYS = 2
"""At once. An agent's process takes hundreds of megabytes."""


class Starter:
    def __init__(self, clock: Clock, redactor: Redactor, processes: Processes, catalogue: Catalogue) -> None:
        self._clock = clock
        self._redactor = redactor
        self._processes = processes
        self._catalogue = catalogue
        self._room = asyncio.Semaphore(MOST_THROWAWAYS)

    async def start(self, launch: Launch, folder: Path, chat: str) -> Session:
        await load_sdk()
        try:
            program = Program(self._processes, self._redactor, launch.command, launch.env, folder, chat)
        except OSError as error:
            raise Refusal(
                "runtime_missing",
                f"{launch.runtime.title} can't start: {error.filename}: {error.strerror}.",
                "Check its command with `lookout runtime list`, then retry.",
            ) from None
        session = Session(self._clock, self._catalogue, launch.runtime, program)
        try:
            await session.greet()
        except BaseException:
            await session.close()
            raise
        return session

    @asynccontextmanager
    async def throwaway(self, name: str) -> AsyncIterator[Session]:
        """A session in an empty folder, for no chat, with its tools taken away where the agent has a way."""
        async with self._room:
            launch = await self._catalogue.launch(name)
            preset = launch.runtime.preset
            launch.env.update(preset.job_variables if preset else {})
            with tempfile.TemporaryDirectory(prefix="lookout-", ignore_cleanup_errors=True) as folder:
                session = await self.start(launch, Path(folder), "")
                try:
                    await session.begin(Path(folder), [], preset.job_meta if preset else None)
                    yield session
                finally:
                    await session.close()

    async def check(self, name: str) -> None:
        """Raises what a first prompt would, as far as that shows without sending one."""
        async with self.throwaway(name):
            launch = await self._catalogue.launch(name)
        if not ((preset := launch.runtime.preset) and preset.status):
            return
        process = self._processes.start(
            [*launch.command, *preset.status],
            folder=Path.home(),
            env=launch.env,
            chat="",
            on_output=lambda _: None,
        )
        await asyncio.wait([process.exited], timeout=START_SECONDS)
        await process.end()
        if await process.wait() == 1:
            raise failure_of(launch.runtime, AUTH_REQUIRED, "", None, self._clock.now())

    @contextmanager
    def watched(self, name: str) -> Iterator[None]:
        """Keeps what stops a runtime from working at all, until it next works."""
        runtime = self._catalogue.get(name)
        try:
            yield
        except (ModelFailure, Refusal) as error:
            problem = Problem.of(error) if isinstance(error, Refusal) else problem_of(error, name, 0)
            if problem.code == "sign_in" or problem.code.startswith("runtime_"):
                self._catalogue.note(runtime, problem=Problem(**self._redactor.json(problem.model_dump())))
            raise
        self._catalogue.note(runtime, problem=None)
