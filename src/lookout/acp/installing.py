"""Installs a preset with npm, into the state folder."""

import asyncio
import shutil

from lookout.acp.catalogue import Catalogue
from lookout.acp.presets import PRESETS
from lookout.store.events import Events
from lookout.system.environment import Environment
from lookout.system.errors import Refusal, explain
from lookout.system.processes import Processes
from lookout.system.tasks import Tasks

INSTALL_SECONDS = 900


class Installer:
    def __init__(
        self,
        events: Events,
        tasks: Tasks,
        environment: Environment,
        processes: Processes,
        catalogue: Catalogue,
    ) -> None:
        self._events = events
        self._tasks = tasks
        self._environment = environment
        self._processes = processes
        self._catalogue = catalogue
        self.under_way: dict[str, asyncio.Future[Refusal | None]] = {}

    async def install(self, name: str) -> None:
        """It goes on if its caller leaves, and a second caller waits for the same one."""
        if name not in PRESETS:
            cause = f"Lookout installs only {', '.join(PRESETS)}."
            raise Refusal("unknown_runtime", cause, "Install it yourself, then `lookout runtime add` it.")
        if name not in self.under_way:
            self.under_way[name] = asyncio.get_running_loop().create_future()
            self._tasks.spawn(self._see_through(name))
        if refusal := await asyncio.shield(self.under_way[name]):
            raise refusal

    async def _see_through(self, name: str) -> None:
        self._events.changed("models")
        try:
            await self._run(name)
            self.under_way.pop(name).set_result(None)
        except Exception as error:
            self.under_way.pop(name).set_result(explain(error))
        self._events.changed("models")

    async def _run(self, name: str) -> None:
        """Into a folder beside its own, so that a failure leaves the installed version as it was."""
        env, preset = await self._environment.for_commands(), PRESETS[name]
        if not (npm := shutil.which("npm", path=env["PATH"])):
            cause = f"{preset.title} is installed with npm, which this machine doesn't have."
            raise Refusal("npm_missing", cause, "Install Node.js 22 or later, then try again.")
        folder = self._catalogue.folder_of(name)
        fresh, printed = folder.with_name(f".{name}"), bytearray()
        await asyncio.to_thread(shutil.rmtree, fresh, ignore_errors=True)
        fresh.mkdir(parents=True)
        command = [
            npm,
            "install",
            "--prefix",
            str(fresh),
            "--no-audit",
            "--no-fund",
            f"{preset.package}@latest",
        ]
        process = self._processes.start(command, folder=fresh, env=env, chat="", on_output=printed.extend)
        try:
            await asyncio.wait([process.exited], timeout=INSTALL_SECONDS)
            await process.end()
            if await process.wait() or not (fresh / "node_modules" / ".bin" / preset.program).exists():
                words = " ".join(printed[-600:].decode(errors="replace").split())
                cause = f"npm could not install {preset.package}. It last printed: {words or 'nothing'}"
                raise Refusal(
                    "install_failed", cause, "Check the network and npm's settings, then try again."
                )
            await asyncio.to_thread(shutil.rmtree, folder, ignore_errors=True)
            fresh.rename(folder)
        finally:
            await asyncio.to_thread(shutil.rmtree, fresh, ignore_errors=True)
