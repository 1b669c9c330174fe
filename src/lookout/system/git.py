"""Runs the `git` binary so that it never prompts and never outlasts its time."""

import asyncio
import os
import re
import signal
import subprocess
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path

from lookout.system.errors import Refusal

_POINTS_ELSEWHERE = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY")
_NO_PROMPTS = {"GIT_TERMINAL_PROMPT": "0", "GCM_INTERACTIVE": "never", "SSH_ASKPASS_REQUIRE": "never"}


@dataclass(frozen=True)
class Ran:
    code: int
    out: bytes
    err: str

    @property
    def ok(self) -> bool:
        return self.code == 0

    @property
    def text(self) -> str:
        return os.fsdecode(self.out).removesuffix("\n")

    @property
    def names(self) -> list[str]:
        """The fields of what a command printed with `-z`."""
        return os.fsdecode(self.out).split("\0")[:-1]

    @property
    def words(self) -> str:
        """What git said went wrong, without its advice or any password in an address."""
        lines = (self.err or self.out.decode(errors="replace")).splitlines()
        said = "\n".join(line for line in lines if line.strip() and not line.startswith("hint:"))
        return re.sub(r"//[^/@\s]+@", "//", said)[-1500:]

    def must(self, doing: str, next: str = "Put that right, then try again.") -> "Ran":
        if not self.ok:
            raise Refusal("git_failed", f"git couldn't {doing}: {self.words}", next)
        return self


def nul_list(paths: Iterable[str]) -> bytes:
    """Input for a command that takes `-z --stdin`."""
    return os.fsencode("".join(f"{path}\0" for path in paths))


def settings(values: Mapping[str, str]) -> dict[str, str]:
    """Variables that overrule git's configuration, in the git commands that it starts too."""
    env = {"GIT_CONFIG_COUNT": str(len(values))}
    for index, (key, value) in enumerate(values.items()):
        env |= {f"GIT_CONFIG_KEY_{index}": key, f"GIT_CONFIG_VALUE_{index}": value}
    return env


QUIETLY = {
    "core.hooksPath": os.devnull,
    "core.fsmonitor": "false",
    "gc.auto": "0",
    "maintenance.auto": "false",
}
"""Settings for work in a user's repository that must set nothing of theirs going."""

Guard = Callable[[Path, Sequence[str], dict[str, str]], AbstractContextManager[Sequence[str]]]
"""Given a folder, a command line and its variables, which it may change. Gives the command line to run."""
_guards: list[Guard] = []


def guard_with(guard: Guard) -> Callable[[], Awaitable[None]]:
    """For every git command of this process, so that no caller can forget it. Gives what lifts it."""

    async def lift() -> None:
        _guards.remove(guard)

    _guards.append(guard)
    return lift


async def git(
    folder: Path,
    *arguments: str,
    timeout: float = 60,
    env: Mapping[str, str] | None = None,
    stdin: bytes = b"",
) -> Ran:
    inherited = {
        name: value
        for name, value in os.environ.items()
        if name not in _POINTS_ELSEWHERE and not name.startswith("LOOKOUT_")
    }
    whole = {**inherited, **_NO_PROMPTS, "GIT_ASKPASS": "", "LC_ALL": "C", "GIT_OPTIONAL_LOCKS": "0"}
    whole |= env or {}
    argv: Sequence[str] = ["git", "-C", str(folder), *arguments]
    with ExitStack() as guarded:
        for guard in _guards:
            argv = guarded.enter_context(guard(folder, argv, whole))
        return await _run(argv, whole, stdin, timeout)


async def _run(argv: Sequence[str], env: Mapping[str, str], stdin: bytes, timeout: float) -> Ran:
    try:
        child = subprocess.Popen(
            argv,
            env=env,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=True,  # With no terminal, ssh can't ask for a password either.
        )
    except FileNotFoundError:
        raise Refusal("git_missing", "git is not installed, or not on PATH.", "Install git.") from None
    try:
        out, err = await asyncio.to_thread(child.communicate, stdin, timeout)
    except subprocess.TimeoutExpired:
        return Ran(-signal.SIGTERM, b"", f"git gave no answer within {timeout:g} seconds")
    finally:
        if child.returncode is None:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(child.pid, signal.SIGTERM)
    return Ran(child.returncode, out, err.decode(errors="replace").strip())
