"""Checks that this machine can do an agent's work."""

import asyncio
import re
import shutil
import sqlite3
from collections.abc import AsyncIterator, Callable
from contextlib import closing
from pathlib import Path

from pydantic import Field

from lookout.host.base import Base
from lookout.models.titles import provider_title
from lookout.operations.caller import ANYONE, Caller
from lookout.operations.checkup import Finding
from lookout.operations.definition import Input, operation
from lookout.system.errors import explain
from lookout.system.git import git
from lookout.system.shapes import Shape

OLDEST_GIT = (2, 38)
_LOW_DISK, _NO_DISK = 2 << 30, 100 << 20


class Checkup(Shape):
    ok: bool = Field(description="False when any finding is a `problem`.")
    takes_new_chats: bool = Field(description="False while it is drained.")
    findings: list[Finding]


class Doctor:
    def __init__(self, base: Base) -> None:
        self._base = base
        self.takes_new_chats: Callable[[], bool] = lambda: True
        self.checks: dict[str, Callable[[Caller], AsyncIterator[Finding]]] = {
            "Models": self._models,
            "git": self._git,
            "Disk": self._disk,
            "Projects": self._projects,
        }

    @operation(ANYONE, reads=True)
    async def doctor(self, caller: Caller, given: Input) -> Checkup:
        """Check this machine: its providers, git, disk, database and projects, and whether it takes new chats."""

        async def run(name: str) -> list[Finding]:
            try:
                return [finding async for finding in self.checks[name](caller)]
            except Exception as error:
                refusal = explain(error)
                return [Finding(name=name, state="problem", message=refusal.message, next=refusal.next)]

        findings = [finding for found in await asyncio.gather(*map(run, self.checks)) for finding in found]
        return Checkup(
            ok=all(finding.state != "problem" for finding in findings),
            takes_new_chats=self.takes_new_chats(),
            findings=findings,
        )

    async def _models(self, caller: Caller) -> AsyncIterator[Finding]:
        for provider in (await self._base.router.call(caller, "models", {}))["providers"]:
            name, error = provider_title(provider["name"]), provider["error"]
            if error:
                yield Finding(name=name, state="problem", message=error["message"], next=error["next"])
            else:
                yield Finding(name=name, state="ok", message=f"It answers at {provider['baseUrl']}.")
        yield Finding(
            name="Models", state="ok", message=f"The default is {await self._base.models.default()}."
        )

    async def _git(self, caller: Caller) -> AsyncIterator[Finding]:
        home = self._base.home
        version = (await git(home, "--version")).text
        if tuple(map(int, re.findall(r"\d+", version)[:2])) < OLDEST_GIT:
            wanted = ".".join(map(str, OLDEST_GIT))
            yield Finding(
                name="git",
                state="problem",
                message=f"{version} is too old.",
                next=f"Install {wanted} or later.",
            )
        elif not (await git(home, "config", "user.email")).text:
            next = "Set user.name and user.email with `git config --global`."
            yield Finding(
                name="git", state="warning", message="git has no identity, so commits may fail.", next=next
            )
        else:
            yield Finding(name="git", state="ok", message=f"{version}.")

    async def _disk(self, caller: Caller) -> AsyncIterator[Finding]:
        free = shutil.disk_usage(self._base.home).free
        message = f"{free / 2**30:.1f} GB free in {self._base.home}."
        if free >= _LOW_DISK:
            yield Finding(name="Disk", state="ok", message=message)
        else:
            state = "warning" if free > _NO_DISK else "problem"
            yield Finding(name="Disk", state=state, message=message, next="Free some space.")
        verdict = await asyncio.to_thread(_quick_check, self._base.db.path)
        if verdict == "ok":
            yield Finding(name="Database", state="ok", message="It is sound.")
        else:
            yield Finding(
                name="Database", state="problem", message=verdict, next="Put back a copy of lookout.db."
            )

    async def _projects(self, caller: Caller) -> AsyncIterator[Finding]:
        for project in self._base.projects.all():
            if not project.scratch and not Path(project.folder).is_dir():
                message = f"Its folder, {project.folder}, is gone."
                yield Finding(
                    name=project.name,
                    state="warning",
                    message=message,
                    next="Put it back, or remove the project.",
                )


def _quick_check(path: Path) -> str:
    with closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)) as connection:
        return str(connection.execute("PRAGMA quick_check(1)").fetchone()[0])
