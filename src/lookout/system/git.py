"""Runs the `git` binary so that it never prompts and never outlasts its time."""

import asyncio
import os
import signal
import subprocess
from collections.abc import Mapping
from contextlib import suppress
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
    try:
        child = subprocess.Popen(
            ["git", "-C", str(folder), *arguments],
            env={**inherited, **_NO_PROMPTS, "GIT_ASKPASS": "", "LC_ALL": "C", **(env or {})},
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
