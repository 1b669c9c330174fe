"""The environment that commands start from."""

import asyncio
import logging
import os
import pwd
import signal
import subprocess
from collections.abc import Iterable, Mapping
from contextlib import suppress

logger = logging.getLogger(__name__)

_NOBODY_IS_TYPING = {
    "TERM": "dumb",
    "PAGER": "cat",
    "GIT_PAGER": "cat",
    "GIT_EDITOR": "true",
    "GIT_TERMINAL_PROMPT": "0",
}
_FENCE = "__lookout_path__"


class Environment:
    """The host's own variables, less Lookout's settings and `withheld`, with the login shell's PATH."""

    def __init__(self, environ: Mapping[str, str], withheld: Iterable[str]) -> None:
        left_out = {*withheld, "PWD", "OLDPWD"}
        self._own = {k: v for k, v in environ.items() if k not in left_out and not k.startswith("LOOKOUT_")}
        self._path: asyncio.Future[str] | None = None

    def start(self) -> asyncio.Future[str]:
        """Ask the login shell for its PATH, once: it can take a second."""
        self._path = self._path or asyncio.ensure_future(asyncio.to_thread(self._full_path))
        return self._path

    async def for_commands(self) -> dict[str, str]:
        return {**self._own, **_NOBODY_IS_TYPING, "PATH": await asyncio.shield(self.start())}

    async def for_terminals(self) -> dict[str, str]:
        return {**self._own, "PATH": await asyncio.shield(self.start())}

    def _full_path(self) -> str:
        """What only the host has, such as an activated virtualenv, leads; then the login shell's order."""
        login = [folder for folder in _login_path(self._own).split(os.pathsep) if folder]
        own = [folder for folder in self._own.get("PATH", os.defpath).split(os.pathsep) if folder]
        return os.pathsep.join(dict.fromkeys([folder for folder in own if folder not in login] + login))


def login_shell(env: Mapping[str, str]) -> str:
    with suppress(KeyError):
        return env.get("SHELL") or pwd.getpwuid(os.getuid()).pw_shell or "/bin/sh"
    return "/bin/sh"


def _login_path(env: Mapping[str, str]) -> str:
    # Interactive too, since many people set PATH in .zshrc or .bashrc. The fence skips their greetings.
    argv = [login_shell(env), "-i", "-l", "-c", f"echo {_FENCE}; printenv PATH; echo {_FENCE}"]
    try:
        shell = subprocess.Popen(
            argv,
            env=env,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
    except OSError as error:
        logger.warning("The login shell didn't start, so commands get the host's PATH: %s", error)
        return ""
    try:
        printed = shell.communicate(timeout=5)[0]
    except subprocess.TimeoutExpired as late:
        printed = late.stdout or b""
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(shell.pid, signal.SIGKILL)
        shell.wait()
    parts = os.fsdecode(printed).split(_FENCE)
    return parts[1].strip() if len(parts) > 2 else ""
