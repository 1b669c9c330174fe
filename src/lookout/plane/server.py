"""Runs `nats-server` for the machine that keeps the plane, and starts it again when it ends.

It is in a session of its own and bears no command's mark, so it outlives a host that crashes. The next host takes it
over. Its users follow the roster: on a reload, NATS drops the connections of a user that is gone.
"""

import asyncio
import logging
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path

import psutil

from lookout.plane.addresses import free, socket_of
from lookout.plane.configuration import Serving, configuration
from lookout.plane.roster import Roster
from lookout.system.errors import Refusal, explain
from lookout.system.plane_process import end_plane, plane_folder, running_plane
from lookout.system.tasks import Tasks
from lookout.system.text import write_atomically

logger = logging.getLogger(__name__)
OLDEST = (2, 9)
_ALSO_IN = "/usr/sbin:/usr/local/sbin:/usr/local/bin:/opt/homebrew/bin"
_PATIENCE = 50
_LONGEST_PAUSE = 30
_OLD_LOGS = 2


class Server:
    def __init__(self, home: Path, environ: Mapping[str, str], tasks: Tasks) -> None:
        self._home = home
        self._environ = environ
        self._tasks = tasks
        self._watching: asyncio.Task[None] | None = None
        self._serving: Serving | None = None
        self._roster: Roster | None = None
        self.folder = plane_folder(home)
        self.process: psutil.Process | None = None
        self.version: tuple[int, ...] = ()
        self.problem: Refusal | None = None
        self.on_changed: Callable[[], None] = lambda: None

    async def start(self, serving: Serving, roster: Roster, certificate: str) -> None:
        """Return once it takes connections, or refuse with why it doesn't."""
        self._serving, self._roster = serving, roster
        self.folder.mkdir(mode=0o700, exist_ok=True)
        write_atomically(self.folder / "tls.pem", certificate.encode(), mode=0o600)
        await self._launch()

    def supervise(self) -> None:
        self._watching = self._watching or self._tasks.spawn(self._keep_running())

    def admit(self, roster: Roster) -> None:
        """Let in these machines and no others."""
        if roster != self._roster:
            self._roster = roster
            self._reload()

    async def stop(self) -> None:
        if self._watching:
            self._watching.cancel()
        process, self._watching, self.process, self.problem = self.process, None, None, None
        await asyncio.to_thread(end_plane, self._home)
        _reap(process)
        self.on_changed()

    async def erase(self) -> None:
        await self.stop()
        await asyncio.to_thread(shutil.rmtree, self.folder, ignore_errors=True)

    async def _keep_running(self) -> None:
        pause = 0.0
        while True:
            began = time.monotonic()
            if self.process:
                await _ended(self.process)
                logger.warning("The control plane ended, and is started again")
                self.process = None
                self.on_changed()
            pause = 0.1 if time.monotonic() - began > _LONGEST_PAUSE else min(pause * 2 + 0.1, _LONGEST_PAUSE)
            await asyncio.sleep(pause)
            with suppress(Refusal):
                await self._launch()

    async def _launch(self) -> None:
        try:
            program = self._program()
            self.version = await asyncio.to_thread(_version_of, program)
            self.process, self.problem = running_plane(self._home) or await self._spawn(program), None
            self._reload()
        except Exception as error:
            self.problem = explain(error)
            logger.warning("%s", self.problem.message)
            raise self.problem from None
        finally:
            self.on_changed()

    def _program(self) -> str:
        if named := self._environ.get("LOOKOUT_NATS_SERVER"):
            found = shutil.which(named)
        else:
            found = shutil.which("nats-server", path=f"{self._environ.get('PATH', '')}:{_ALSO_IN}")
        if not found:
            install = (
                "brew install nats-server" if sys.platform == "darwin" else "sudo apt install nats-server"
            )
            raise Refusal(
                "nats_missing",
                f"A control plane is a nats-server, and {named or 'it'} isn't installed here.",
                f"Install it with `{install}`, or from https://nats.io/download, then run `lookout plane up` again.",
            )
        return found

    async def _spawn(self, program: str) -> psutil.Process:
        assert self._serving
        for listen in filter(None, (self._serving.listen, self._serving.websocket)):
            await asyncio.to_thread(free, socket_of(listen))
        for stale in (*self.folder.glob("*.ports"), *sorted(self.folder.glob("nats.log.*"))[:-_OLD_LOGS]):
            stale.unlink()
        self._configure()
        with (self.folder / "stderr.log").open("wb") as errors:
            child = subprocess.Popen(
                [program, "-c", str(self.folder / "nats.conf")],
                cwd=self.folder,
                env={},
                stdin=subprocess.DEVNULL,
                stdout=errors,
                stderr=errors,
                start_new_session=True,
            )
        try:
            write_atomically(self.folder / "pid", str(child.pid).encode())
            deadline = time.monotonic() + _PATIENCE
            while not any(self.folder.glob(f"*_{child.pid}.ports")):  # It writes that once it listens.
                if child.poll() is not None or time.monotonic() > deadline:
                    raise Refusal(
                        "plane_failed",
                        f"nats-server didn't start: {self._last_words()}",
                        f"{self.folder / 'nats.log'} may say more.",
                    )
                await asyncio.sleep(0.02)
        except BaseException:
            child.kill()
            child.wait()
            raise
        return psutil.Process(child.pid)

    def _configure(self) -> None:
        assert self._serving and self._roster
        said = configuration(self.folder, self._serving, self._roster, self.version)
        write_atomically(self.folder / "nats.conf", said, mode=0o600)

    def _reload(self) -> None:
        assert self._serving and self._roster
        if self.process:
            said = configuration(self.folder, self._serving, self._roster, self.version)
            if said != (self.folder / "nats.conf").read_bytes():
                self._configure()
                with suppress(psutil.NoSuchProcess):
                    self.process.send_signal(signal.SIGHUP)

    def _last_words(self) -> str:
        for name in ("stderr.log", "nats.log"):
            with suppress(OSError):
                if lines := (self.folder / name).read_text(errors="replace").strip().splitlines():
                    return lines[-1][:300]
        return "it said nothing."


def _version_of(program: str) -> tuple[int, ...]:
    said = subprocess.run([program, "--version"], capture_output=True, text=True, timeout=_PATIENCE).stdout
    version = tuple(map(int, re.findall(r"\d+", said)[:3]))
    if version < OLDEST:
        raise Refusal(
            "nats_too_old",
            f"{program} is too old: it says {said.strip()[:100]!r}.",
            f"Install nats-server {OLDEST[0]}.{OLDEST[1]} or later, from https://nats.io/download.",
        )
    return version


async def _ended(process: psutil.Process) -> None:
    loop, ended = asyncio.get_running_loop(), asyncio.Event()
    try:
        handle = os.pidfd_open(process.pid)
    except (AttributeError, OSError):  # Not Linux, or gone already.
        await asyncio.to_thread(process.wait)
        return
    loop.add_reader(handle, ended.set)
    try:
        await ended.wait()
    finally:
        loop.remove_reader(handle)
        os.close(handle)
    _reap(process)


def _reap(process: psutil.Process | None) -> None:
    with suppress(ChildProcessError):
        if process:
            os.waitpid(process.pid, os.WNOHANG)
