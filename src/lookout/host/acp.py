"""Wires the runtimes of other vendors."""

from collections.abc import AsyncIterator

from lookout.acp.catalogue import Catalogue, missing
from lookout.acp.installing import Installer
from lookout.acp.links import Links
from lookout.acp.operations import RuntimeOperations
from lookout.acp.runtime import AcpRuntime
from lookout.acp.source import RuntimeSource
from lookout.acp.starting import Starter
from lookout.host.base import Base
from lookout.host.chats import ChatParts
from lookout.host.doctor import Doctor
from lookout.host.worktrees import WorktreeParts
from lookout.operations.caller import Caller
from lookout.operations.checkup import Finding


class AcpParts:
    def __init__(self, base: Base, parts: ChatParts, worktrees: WorktreeParts, doctor: Doctor) -> None:
        db, clock, redactor = base.db, base.clock, base.redactor
        self.catalogue = catalogue = Catalogue(
            db, base.events, base.vault, base.environment, base.models, base.home
        )
        starter = Starter(clock, redactor, base.processes, catalogue)
        self.links = links = Links(clock, base.timers, base.tasks, parts.chats, catalogue, starter)
        links.extend_env.append(worktrees.setup.command_env)
        self.runtime = runtime = AcpRuntime(
            db,
            clock,
            redactor,
            parts.chats,
            parts.log,
            parts.asking,
            parts.calls,
            parts.questions,
            parts.compaction,
            catalogue,
            starter,
            links,
        )
        runtime.on_change = worktrees.sharing.reported
        parts.runner.runtimes.insert(0, runtime)
        parts.seams.stopping.append(runtime.stopping)
        base.models.add_source(RuntimeSource(catalogue, starter))
        installer = Installer(base.events, base.tasks, base.environment, base.processes, catalogue)
        base.table.add(RuntimeOperations(redactor, catalogue, starter, installer, links))
        doctor.checks["Runtimes"] = self._findings

    async def _findings(self, caller: Caller) -> AsyncIterator[Finding]:
        for runtime in self.catalogue.all():
            command = await self.catalogue.located(runtime.name, runtime.command)
            if problem := runtime.problem if command else missing(runtime.name, runtime.command):
                yield Finding(name=runtime.name, state="problem", message=problem.message, next=problem.next)
            elif command:
                yield Finding(name=runtime.name, state="ok", message=f"Its program is {command[0]}.")
