"""The sandbox's switches, for an agent or a project."""

import asyncio
import os
from collections.abc import AsyncIterator

from pydantic import Field

from lookout.agents.roster import Roster
from lookout.operations.caller import ANYONE, ONLY_YOU, Caller
from lookout.operations.checkup import Finding
from lookout.operations.definition import Commit, Input, operation
from lookout.projects.projects import Projects
from lookout.sandbox.confining import try_out
from lookout.store.database import Database
from lookout.store.events import Events
from lookout.system.errors import Refusal
from lookout.system.shapes import Shape


class AgentOrProject(Input):
    agent: str | None = None
    project: str | None = None


class SetSandbox(AgentOrProject):
    on: bool
    network: bool | None = Field(None, description="Left out, it stays as it was; at first it is on.")


class Sandbox(Shape):
    on: bool
    network: bool


class SandboxOperations:
    def __init__(self, db: Database, events: Events, projects: Projects, roster: Roster) -> None:
        self._db = db
        self._events = events
        self._projects = projects
        self._roster = roster

    @operation(ANYONE, reads=True)
    async def sandbox(self, caller: Caller, given: AgentOrProject) -> Sandbox:
        """Whether an agent or a project has the sandbox on, and the network in it."""
        return self._of(await self._owner(given))

    @operation(ONLY_YOU)
    async def set_sandbox(self, caller: Caller, given: SetSandbox) -> Commit[Sandbox]:
        """Confine an agent's or a project's commands and file tools, from their next call. It is refused where no
        sandbox can be had."""
        owner = await self._owner(given)
        if given.on:
            await asyncio.to_thread(try_out, os.environ.get("PATH"))

        def commit() -> Sandbox:
            network = self._of(owner).network if given.network is None else given.network
            self._db.run("DELETE FROM sandboxes WHERE owner = ?", owner)
            if given.on:
                self._db.insert(
                    "sandboxes", {"owner": owner, "agent": given.agent and owner, "network": network}
                )
            else:
                self._db.run("DELETE FROM sandbox_folders WHERE owner = ?", owner)
            self._events.changed("sandbox", owner)
            return self._of(owner)

        return commit

    async def findings(self, caller: Caller) -> AsyncIterator[Finding]:
        if self._db.one("SELECT 1 FROM sandboxes"):
            await asyncio.to_thread(try_out, os.environ.get("PATH"))
            yield Finding(name="Sandbox", state="ok", message="It starts.")

    def _of(self, owner: str) -> Sandbox:
        network = self._db.value("SELECT network FROM sandboxes WHERE owner = ?", owner)
        return Sandbox(on=network is not None, network=network != 0)

    async def _owner(self, given: AgentOrProject) -> str:
        if bool(given.agent) == bool(given.project):
            raise Refusal(
                "invalid_input", "A sandbox belongs to an agent or to a project.", "Name one of the two."
            )
        return (
            self._roster.get(given.agent).agent
            if given.agent
            else (await self._projects.get(given.project or "")).project
        )
