"""Starts hosts without paying for their imports each time, which is most of what a start costs.

One process, for all of a run's workers, imports the host's modules and forks for each start. The fork takes
its own environment and session and calls the daemon's `main`, so from there on it is a host like any other.
"""

import gc
import json
import os
import select
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

IMPORTED = (
    "lookout.daemon.__main__",
    "lookout.daemon.serving",
    "acp.connection",
    "anyio._backends._asyncio",
    "cryptography.x509",
    "jwt",
    "keyring",
    "lookout.connectors.auth.own_client",
    "lookout.connectors.wire.session",
    "lookout.mcp_server.protocol",
    "lookout.models.catalogue",
    "lookout.models.chat.adapter",
    "lookout.models.listing",
    "lookout.models.sdk.adapter",
    "lookout.models.sdk.anthropic",
    "lookout.models.sdk.gemini",
    "lookout.models.sdk.responses",
    "lookout.plane.client",
    "lookout.web.api",
    "markdown_it",
    "nkeys",
    "openai.resources.responses",
    "pathspec",
    "segno",
    "tzlocal",
    "uvicorn.protocols.http.auto",
    "uvicorn.protocols.websockets.websockets_sansio_impl",
)
_ADDRESS = "TESTS_NURSERY"
_opening = threading.Lock()


class Forked:
    """A daemon from the nursery, with as much of `subprocess.Popen` as the tests use."""

    def __init__(self, arguments, env, ready_fd):
        news, tell = os.pipe()
        with socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as line:
            line.connect(open_nursery())
            request = json.dumps([arguments, env, str(Path.cwd())]).encode()
            socket.send_fds(line, [request], [ready_fd, tell, 2])
        os.close(tell)
        self._news = os.fdopen(news, "rb", buffering=0)
        self._waiting = threading.Lock()
        self.pid = int(self._news.readline())
        self.returncode = None

    def poll(self, timeout=0):
        with self._waiting:
            if self.returncode is None and select.select([self._news], [], [], timeout)[0]:
                with self._news:
                    self.returncode = int(self._news.readline())
        return self.returncode

    def wait(self, timeout):
        if self.poll(timeout) is None:
            raise subprocess.TimeoutExpired("lookout.daemon", timeout)
        return self.returncode

    def kill(self):
        if self.poll() is None:
            with suppress(ProcessLookupError):
                os.kill(self.pid, signal.SIGKILL)


def open_nursery():
    """Its address. It ends with this process, and those that this one starts from now on share it."""
    with _opening:
        if _ADDRESS not in os.environ:
            address = f"{tempfile.mkdtemp(prefix='nursery-', dir='/tmp')}/door"
            with socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as door:
                door.bind(address)
                door.listen()
                process = subprocess.Popen(
                    [sys.executable, "-P", __file__, str(door.fileno())],
                    env={"PATH": os.environ["PATH"], "LANG": "C.UTF-8", "HOME": os.devnull},
                    stdin=subprocess.PIPE,
                    stdout=subprocess.DEVNULL,
                    pass_fds=[door.fileno()],
                    start_new_session=True,
                )
            threading.Thread(target=process.wait, daemon=True).start()
            os.environ[_ADDRESS] = address
        return os.environ[_ADDRESS]


def import_ahead():
    for module in IMPORTED:
        import_module(module)


def _serve(door):
    gc.disable()  # The daemon turns it on once it is up.
    import_ahead()
    for chore in import_module("lookout.host.warming").chores():
        chore()
    gc.freeze()
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    while sys.stdin not in select.select([door, sys.stdin], [], [])[0]:
        with door.accept()[0] as line:
            request, descriptors = socket.recv_fds(line, 1 << 17, 3)[:2]
        if request and os.fork() == 0:
            door.close()
            _watch_over(*json.loads(request), *descriptors)
        for each in descriptors:
            os.close(each)
    shutil.rmtree(Path(door.getsockname()).parent)
    os._exit(0)


def _watch_over(arguments, env, folder, ready, tell, errors):
    """Tells the daemon's pid, and later how it ended: only a parent can learn that."""
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    for source, target in ((os.open(os.devnull, os.O_RDONLY), 0), (errors, 2)):
        os.dup2(source, target)
        os.close(source)
    if (daemon := os.fork()) == 0:
        os.close(tell)
        _become_daemon([f"--ready-fd={ready}", *arguments], env, folder)
    os.close(ready)
    with suppress(BrokenPipeError):
        os.write(tell, b"%d\n" % daemon)
        os.write(tell, b"%d\n" % os.waitstatus_to_exitcode(os.waitpid(daemon, 0)[1]))
    os._exit(0)


def _become_daemon(arguments, env, folder):
    os.setsid()
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(env)
    time.tzset()
    sys.argv[1:] = arguments
    sys.orig_argv[1:] = ["-P", "-m", "lookout.daemon", *arguments]
    if "PYTHONPATH" in env:
        sys.modules.pop("sitecustomize", None)  # Debian has one of its own.
        sys.path[:0] = env["PYTHONPATH"].split(os.pathsep)
        if find_spec("sitecustomize"):
            import_module("sitecustomize")
    os._exit(import_module("lookout.daemon.__main__").main())


if __name__ == "__main__":
    _serve(socket.socket(fileno=int(sys.argv[1])))
