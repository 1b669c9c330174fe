"""One login shell on a pseudo-terminal."""

import asyncio
import os
import signal
import subprocess
import sys
import termios
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import psutil

from lookout.system.environment import login_shell
from lookout.system.errors import Refusal
from lookout.system.lineage import end_all, with_descendants
from lookout.terminals.scrollback import Scrollback

MOST_UNREAD = 1 << 20
_CHUNK = 1 << 16
_LAST_READS = 64
# The shell needs the terminal as its controlling one, and `preexec_fn` isn't safe beside threads.
_LOGIN = """
import os, signal, sys
os.login_tty(0)
for name in ("SIGPIPE", "SIGXFSZ", "SIGINT", "SIGQUIT", "SIGHUP"):
    signal.signal(getattr(signal, name), signal.SIG_DFL)
try:
    os.execvp(sys.argv[1], sys.argv[2:] or ["-" + os.path.basename(sys.argv[1])])
except OSError as error:
    sys.exit(f"{sys.argv[1]} didn't start: {error.strerror}.")
"""


class Terminal:
    def __init__(
        self,
        folder: Path,
        env: Mapping[str, str],
        size: tuple[int, int],
        output: Scrollback,
        command: Sequence[str] = (),
    ) -> None:
        """`size` is rows, then columns. A `command` runs in place of the shell."""
        self.output = output
        self._loop = asyncio.get_running_loop()
        self._unread = bytearray()
        self._master, slave = os.openpty()
        try:
            termios.tcsetwinsize(slave, size)
            argv = [sys.executable, "-I", "-S", "-c", _LOGIN, *(command[:1] or [login_shell(env)]), *command]
            self._shell = subprocess.Popen(argv, cwd=folder, env=env, stdin=slave, stdout=slave, stderr=slave)
        except BaseException:
            os.close(self._master)
            raise
        finally:
            os.close(slave)
        self.pid = self._shell.pid
        self.exited: asyncio.Future[int] = self._loop.create_future()
        self._connected = True
        os.set_blocking(self._master, False)
        self._loop.add_reader(self._master, self._read)
        threading.Thread(target=self._wait, daemon=True).start()

    def type(self, text: str) -> None:
        data = text.encode(errors="replace")
        if len(self._unread) + len(data) > MOST_UNREAD:
            raise Refusal(
                "too_large", "The terminal has 1 MB of input that nothing has read.", "Wait, or close it."
            )
        self._unread += data
        self._write()

    def resize(self, size: tuple[int, int]) -> None:
        if self._connected:
            termios.tcsetwinsize(self._master, size)

    async def close(self) -> None:
        """Hang up, as closing a terminal's window does; then end whatever is still running in it."""
        if self.exited.done():
            return
        family = await asyncio.to_thread(with_descendants, [self.pid])
        self._disconnect()
        for process in family:
            with suppress(psutil.Error):
                process.send_signal(signal.SIGHUP)
        await asyncio.wait([self.exited], timeout=1)
        await asyncio.to_thread(end_all, lambda: family)
        await asyncio.wait([self.exited], timeout=1)

    def _read(self) -> bool:
        try:
            chunk = os.read(self._master, _CHUNK)
        except BlockingIOError:
            return False
        except OSError:  # Linux's way to say that the other side has closed.
            chunk = b""
        if chunk:
            self.output.feed(chunk)
        else:
            self._loop.remove_reader(self._master)
        return bool(chunk)

    def _write(self) -> None:
        if not self._connected:
            return
        try:
            del self._unread[: os.write(self._master, self._unread[:_CHUNK])]
        except BlockingIOError:
            pass
        except OSError:
            self._unread.clear()
        if self._unread:
            self._loop.add_writer(self._master, self._write)
        else:
            self._loop.remove_writer(self._master)

    def _wait(self) -> None:
        code = self._shell.wait()
        with suppress(RuntimeError):  # The loop has closed.
            self._loop.call_soon_threadsafe(self._on_exit, code)

    def _on_exit(self, code: int) -> None:
        for _ in range(_LAST_READS):
            if not (self._connected and self._read()):
                break
        self._disconnect()
        self.exited.set_result(code)
        self.output.feed(b"", final=True)

    def _disconnect(self) -> None:
        if self._connected:
            self._connected = False
            self._loop.remove_reader(self._master)
            self._loop.remove_writer(self._master)
            os.close(self._master)
