"""The commands that the host runs: each in its own session, marked, with its output on a pipe."""

import asyncio
import os
import signal
import subprocess
import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import psutil

from lookout.system.home import MARK
from lookout.system.ids import new_id
from lookout.system.lineage import Mark, ancestors, end_all, in_groups, mark_of, marked, with_descendants
from lookout.system.redactor import Redactor

_CHUNK = 1 << 16
_LARGEST_PIPE = 1 << 20


class Process:
    """A running command. Its output, masked, goes to `on_output` until it exits."""

    def __init__(
        self,
        child: "subprocess.Popen[bytes]",
        mark: Mark,
        redactor: Redactor,
        on_output: Callable[[bytes], None],
    ) -> None:
        assert child.stdout
        self.pid = child.pid
        self.mark = mark
        self._child = child
        self._pipe = child.stdout
        self._masked = redactor.stream()
        self._on_output = on_output
        self._loop = asyncio.get_running_loop()
        self.exited: asyncio.Future[int] = self._loop.create_future()
        os.set_blocking(self._pipe.fileno(), False)
        self._loop.add_reader(self._pipe.fileno(), self._read)
        try:
            handle = os.pidfd_open(child.pid)
        except (AttributeError, OSError):  # Not Linux, or an old kernel.
            threading.Thread(target=self._wait_in_thread, daemon=True).start()
        else:
            self._loop.add_reader(handle, self._on_exit, handle)

    async def wait(self) -> int:
        """The exit code, or minus the signal. A child left holding the pipe doesn't delay it."""
        return await asyncio.shield(self.exited)

    async def end(self) -> None:
        """End the command and all that it started, even what left its session."""
        roots = [] if self.exited.done() else [self.pid]
        await asyncio.shield(
            asyncio.to_thread(end_all, lambda: with_descendants(roots + marked(self.mark.__eq__)))
        )
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.pid, signal.SIGKILL)
        await self.wait()

    def _read(self) -> int:
        try:
            chunk = os.read(self._pipe.fileno(), _CHUNK)
        except BlockingIOError:
            return 0
        if not chunk:
            self._loop.remove_reader(self._pipe.fileno())
            self._pipe.close()
        # What a left-over child prints is read and dropped: a closed pipe would kill it.
        elif not self.exited.done() and (safe := self._masked.feed(chunk)):
            self._on_output(safe)
        return len(chunk)

    def _wait_in_thread(self) -> None:
        self._child.wait()
        with suppress(RuntimeError):  # The loop has closed.
            self._loop.call_soon_threadsafe(self._on_exit, None)

    def _on_exit(self, handle: int | None) -> None:
        if handle is not None:
            self._loop.remove_reader(handle)
            os.close(handle)
        left = _LARGEST_PIPE
        while left > 0 and not self._pipe.closed and (size := self._read()):
            left -= size
        if rest := self._masked.close():
            self._on_output(rest)
        self.exited.set_result(self._child.wait())


class Processes:
    def __init__(self, home: Path, redactor: Redactor, root: int) -> None:
        """`root` is the process that every command descends from: the host's reaper, or the host."""
        self._home = str(home)
        self._redactor = redactor
        self._root = root
        self._running: dict[int, Process] = {}
        self._chats_that_ran: set[str] = set()
        self.confine: Callable[[str, Sequence[str], Path, dict[str, str]], Sequence[str]] = (
            lambda chat, argv, folder, env: argv
        )
        """Gives the command line that really runs, and may change the environment."""
        self._left: dict[psutil.Process, Mark] = {}
        """What commands that have exited left in their groups. Unlike a pid, a key never names a later process."""
        self.terminals: set[int] = set()
        """The shells of the window's terminals. They are the host's children, but the user types in them."""

    def start(
        self,
        argv: Sequence[str],
        *,
        folder: Path,
        env: Mapping[str, str],
        chat: str,
        on_output: Callable[[bytes], None],
        stdin: int = subprocess.DEVNULL,
        stderr: int = subprocess.STDOUT,
    ) -> Process:
        """Whoever takes `stderr` apart masks what they read from it."""
        mark = Mark(new_id(), chat, self._home)
        env = {**env, MARK: ":".join(mark)}
        child = subprocess.Popen(
            self.confine(chat, argv, folder, env),
            cwd=folder,
            env=env,
            stdin=stdin,
            stdout=subprocess.PIPE,
            stderr=stderr,
            bufsize=0,
            start_new_session=True,
        )
        process = self._running[child.pid] = Process(child, mark, self._redactor, on_output)
        process.exited.add_done_callback(lambda _: self._exited(process))
        self._chats_that_ran.add(chat)
        return process

    def _exited(self, process: Process) -> None:
        self._running.pop(process.pid, None)
        try:
            os.killpg(process.pid, 0)
        except OSError:
            return  # It left nothing.
        self._left = {each: mark for each, mark in self._left.items() if each.is_running()}
        for pid in in_groups([process.pid]):
            with suppress(psutil.Error):
                self._left[psutil.Process(pid)] = process.mark

    async def end_chat(self, chat: str) -> None:
        """End whatever a chat's commands have left running."""
        if chat in self._chats_that_ran:
            self._chats_that_ran.discard(chat)
            await self._end(lambda mark: mark.chat == chat)

    async def sweep(self) -> None:
        """End every command of this state folder, whichever host started it."""
        await self._end(lambda _: True)

    async def _end(self, chosen: Callable[[Mark], bool]) -> None:
        roots = [pid for pid, process in self._running.items() if chosen(process.mark)]
        left = [process for process, mark in self._left.items() if chosen(mark)]

        def find() -> set[psutil.Process]:
            ours = marked(lambda mark: mark.home == self._home and chosen(mark))
            return with_descendants([*in_groups(roots), *ours, *(p.pid for p in left if p.is_running())])

        await asyncio.to_thread(end_all, find)

    def chat_of(self, pid: int) -> str | None:
        """The chat that a process works for; "" if it is the host's but names none; None if it is not ours."""
        line = ancestors(pid)
        if known := next((self._running[each] for each in line if each in self._running), None):
            return known.mark.chat
        for each in line:
            if (mark := mark_of(each)) and mark.home == self._home:
                return mark.chat
        if not self.terminals.isdisjoint(line):
            return None
        return "" if not line or self._root in line else None
