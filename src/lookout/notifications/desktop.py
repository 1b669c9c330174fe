"""This machine's own notifications, which need no window. Text only ever travels as an argument."""

import asyncio
import html
import os
import shutil
import signal
import subprocess
import sys
import threading
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from lookout.notifications.message import PATIENCE, Message, Undelivered
from lookout.system.environment import Environment
from lookout.system.processes import Process, Processes
from lookout.system.tasks import Tasks

CHOICE = "LOOKOUT_NOTIFIER"
MOST_CLICKABLE = 10
_SHOWN_AFTER = 1.0
_SCRIPT = ("on run argv", "display notification (item 2 of argv) with title (item 1 of argv)", "end run")


def find_notifier(chosen: str | None, env: Mapping[str, str], platform: str = sys.platform) -> str | None:
    """The program that shows notifications here; None on a machine with no desktop."""
    if chosen:
        names = [] if chosen == "none" else [chosen]
    elif platform == "darwin":
        names = ["terminal-notifier", "osascript"]
    else:
        signs = ("DISPLAY", "WAYLAND_DISPLAY", "DBUS_SESSION_BUS_ADDRESS")
        names = ["notify-send"] if any(env.get(sign) for sign in signs) else []
    return next((found for name in names if (found := shutil.which(name, path=env.get("PATH", "")))), None)


class Desktop:
    def __init__(
        self, chosen: str | None, environment: Environment, processes: Processes, tasks: Tasks
    ) -> None:
        self._chosen = chosen
        self._environment = environment
        self._processes = processes
        self._tasks = tasks
        self._clickable: dict[str, Process] = {}

    async def notifier(self) -> str | None:
        if self._chosen == "none":
            return None
        return await asyncio.to_thread(find_notifier, self._chosen, await self._environment.for_commands())

    async def send(self, message: Message, link: str) -> None:
        if not (program := await self.notifier()):
            return
        if (kind := Path(program).name) == "terminal-notifier":
            shown = ["-title", _unparsed(message.title), "-message", _unparsed(message.body), "-open", link]
            await self._run(program, *["-remove"] if message.withdraws else [*shown, "-group"], message.id)
        elif message.withdraws:
            if process := self._clickable.pop(message.id, None):
                with suppress(ProcessLookupError):
                    os.kill(process.pid, signal.SIGINT)  # notify-send then closes its notification.
        elif kind == "osascript":
            script = [word for line in _SCRIPT for word in ("-e", line)]
            await self._run(program, *script, "--", message.title, message.body)
        else:
            await self._notify_send(program, message, link)

    async def _notify_send(self, program: str, message: Message, link: str) -> None:
        """With an action it stays until the notification closes, and prints the action if it was taken."""
        # A body is markup, and its backslashes are escapes.
        words = ["--", message.title, html.escape(message.body, quote=False).replace("\\", "\\\\")]
        process, printed = await self._start(program, "--app-name=Lookout", "--action=default=Open", *words)
        with suppress(TimeoutError):
            if await asyncio.wait_for(process.wait(), _SHOWN_AFTER):  # Before libnotify 0.7.10: no actions.
                return await self._run(program, "--app-name=Lookout", *words)
        self._clickable[message.id] = process
        self._tasks.spawn(self._follow(message.id, process, printed, link))
        if len(self._clickable) > MOST_CLICKABLE:
            await self._clickable.pop(next(iter(self._clickable))).end()
        return None

    async def _follow(self, id: str, process: Process, printed: bytearray, link: str) -> None:
        await process.wait()
        self._clickable.pop(id, None)
        if b"default" in printed.splitlines():
            env = await self._environment.for_commands()
            threading.Thread(target=_open, args=(link, env), daemon=True).start()

    async def _run(self, *argv: str) -> None:
        process, printed = await self._start(*argv)
        name = Path(argv[0]).name
        try:
            code = await asyncio.wait_for(process.wait(), PATIENCE)
        except TimeoutError:
            await process.end()
            raise Undelivered(f"{name} didn't finish.") from None
        if code:
            raise Undelivered(f"{name} failed: {printed[:200].decode(errors='replace').strip() or code}")

    async def _start(self, *argv: str) -> tuple[Process, bytearray]:
        env, printed = await self._environment.for_commands(), bytearray()

        def keep(chunk: bytes) -> None:
            printed.extend(chunk[: max(4096 - len(printed), 0)])

        try:
            return self._processes.start(argv, folder=Path("/"), env=env, chat="", on_output=keep), printed
        except OSError as error:
            raise Undelivered(f"{Path(argv[0]).name} didn't start: {error.strerror}.") from None


def _open(link: str, env: Mapping[str, str]) -> None:
    """Not as a command of ours: it may become the user's browser, and last as long."""
    nothing = subprocess.DEVNULL
    with suppress(OSError):
        subprocess.call(
            ["xdg-open", link], env=env, stdin=nothing, stdout=nothing, stderr=nothing, start_new_session=True
        )


def _unparsed(text: str) -> str:
    """terminal-notifier reads a value that starts with a mark as an option or a property list."""
    return text if text[:1].isalpha() else f"\u200b{text}"
