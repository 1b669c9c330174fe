"""Runs a host with its faces until it is told to stop."""

import asyncio
import gc
import logging
import os
import resource
import signal
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import uvloop

import lookout
from lookout.host.base import Base
from lookout.host.host import Host
from lookout.host.listener import Listener
from lookout.host.lock import claim
from lookout.host.warming import warm_up
from lookout.models.providers import PROVIDER_VARIABLES
from lookout.system.errors import Refusal
from lookout.system.home import log_path, socket_path
from lookout.system.logs import log_to
from lookout.system.redactor import Redactor
from lookout.web.server import Web

logger = logging.getLogger(__name__)

_OPEN_FILES = 8192
_THREADS = 64


def serve(home: Path, root: int, lock: int | None, name: str | None, on_ready: Callable[[str], None]) -> None:
    lock = claim(home) if lock is None else lock
    os.set_inheritable(lock, False)
    os.chdir(home)
    redactor = Redactor()
    log_to(log_path(home), redactor)
    environ = dict(os.environ)
    for variable in PROVIDER_VARIABLES:  # So that no child inherits a key, however it is started.
        os.environ.pop(variable, None)
    with suppress(ValueError, OSError):
        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(_OPEN_FILES, hard)), hard))
    try:
        if uvloop.new_event_loop().run_until_complete(_run(home, environ, redactor, root, name, on_ready)):
            # The same process under the same reaper, so a service manager notices nothing.
            # It keeps the lock, or a command run meanwhile would start a host that lacks this environment.
            os.set_inheritable(lock, True)
            again = [sys.executable, "-P", "-m", "lookout.daemon", f"--root={root}", f"--lock={lock}"]
            os.execve(sys.executable, again, environ)
    except Exception as error:
        logger.error("The host stopped: %s", error, exc_info=not isinstance(error, Refusal))
        raise


async def _run(
    home: Path,
    environ: dict[str, str],
    redactor: Redactor,
    root: int,
    name: str | None,
    on_ready: Callable[[str], None],
) -> bool:
    loop = asyncio.get_running_loop()
    loop.set_default_executor(ThreadPoolExecutor(_THREADS))
    base = Base(home, environ, redactor, root, name)
    host = Host(base)
    web = Web(host)
    listener = Listener(socket_path(home), base.router, base.tasks, host.caller_of)
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        loop.add_signal_handler(number, host.upkeep.stop_for_good)
    host.operations.url = web.start()
    try:
        await host.start()
        await listener.start()
        gc.freeze()
        gc.enable()
        logger.info(
            "Lookout %s is up at %s, as pid %d", lookout.__version__, host.operations.url, os.getpid()
        )
        on_ready(host.operations.url)
        base.tasks.spawn(_settle_in(base))
        await host.upkeep.stop_asked.wait()
    finally:
        listener.close()
        await asyncio.gather(web.close(), host.close())
    logger.info("Lookout has stopped")
    environ["LOOKOUT_PORT"] = host.operations.url.rpartition(":")[2]  # So that open windows find it again.
    return host.upkeep.comes_back


async def _settle_in(base: Base) -> None:
    await warm_up()
    await base.models.warmed()
    gc.freeze()  # An SDK is a great many objects, and a full collection would pause for them all.
