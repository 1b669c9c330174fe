"""A host: every part, wired, with one way to start and one to stop."""

import logging

from lookout.chats.recovery import recover
from lookout.connectors.auth.returns import Returns
from lookout.host.acp import AcpParts
from lookout.host.agents import AgentParts
from lookout.host.base import Base
from lookout.host.chats import ChatParts
from lookout.host.connector_auth import wire_connector_auth
from lookout.host.connectors import ConnectorParts
from lookout.host.doctor import Doctor
from lookout.host.gmail import wire_gmail, wire_mail_guard
from lookout.host.machines import MachineParts
from lookout.host.memory import wire_memory
from lookout.host.moves import MoveParts
from lookout.host.notifications import wire_notifications
from lookout.host.operations import HostOperations
from lookout.host.plane import wire_plane
from lookout.host.post import PostParts
from lookout.host.routines import RoutineParts
from lookout.host.skills import SkillParts, wire_plugins
from lookout.host.sync import wire_sync
from lookout.host.teams import TeamParts
from lookout.host.trust import wire_browser, wire_sandbox, wire_secrets
from lookout.host.upkeep import wire_upkeep
from lookout.host.usage import UsageParts
from lookout.host.workflows import wire_workflows
from lookout.host.worktrees import WorktreeParts
from lookout.models.operations import ModelOperations
from lookout.operations.caller import USER, Caller

logger = logging.getLogger(__name__)


class Host:
    def __init__(self, base: Base) -> None:
        self.base = base
        self.operations = HostOperations(base)
        self.doctor = Doctor(base)
        self.returns = Returns(base.machine.id, base.settings, base.clock, base.timers, base.tasks)
        base.table.add(self.operations, self.doctor, self.returns, ModelOperations(base.models))
        self.chats = ChatParts(base)
        self.worktrees = WorktreeParts(base, self.chats, self.doctor)
        notifying = wire_notifications(base, self.chats)
        self.notifications = notifying.record
        self.agents = AgentParts(base, self.chats)
        self.acp = AcpParts(base, self.chats, self.worktrees, self.doctor)
        self.teams = TeamParts(base, self.chats, self.agents, self.notifications)
        self.teams.subagents.steps.append(self.worktrees.starting.subagent)
        self.worktrees.notices.afar = self.teams.courier.tell
        self.usage = UsageParts(base, self.chats, self.agents, self.notifications)
        self.machines = MachineParts(
            base, self.chats, self.agents, self.teams.capacity, self.notifications, self.doctor
        )
        self.acp.runtime.passes_limit = self.usage.spending.would_pass
        self.teams.subagents.steps.insert(0, self.usage.vetting.subagent)
        self.teams.messaging.on_handed.append(self.usage.holding.release)
        self.memory = wire_memory(base, self.chats, self.agents.roster, self.teams)
        self.routines = RoutineParts(
            base, self.chats, self.agents, self.teams, self.usage, self.notifications
        )
        wire_workflows(base, self.chats, self.agents, self.teams, self.notifications)
        wire_secrets(base, self.chats, self.agents, self.notifications, self.acp.links)
        wire_browser(base, self.chats, self.agents, self.notifications, lambda: self.plugins.browser_is_on())
        self.sandboxes = wire_sandbox(base, self.chats, self.agents, self.acp.runtime, self.doctor)
        self.post = PostParts(
            base, self.chats, self.agents, self.teams, self.usage, self.machines, self.sandboxes, self.doctor
        )
        self.post.relay(notifying, self.routines)
        self.skills = SkillParts(base, self.chats, self.agents)
        self.sandboxes.readable.append(self.skills.offering.folders)
        self.connectors = ConnectorParts(base, self.chats, self.agents, self.sandboxes, self.doctor)
        self.sign_ins = wire_connector_auth(base, self.chats, self.agents, self.connectors, self.returns)
        self.connectors.lookup.agent_elsewhere = self.machines.directory.agent
        self.plugins = wire_plugins(base, self.skills, self.connectors)
        self.mail_guard = wire_mail_guard(base, self.chats, self.agents, self.usage)
        self.gmail_accounts = wire_gmail(base, self.chats, self.connectors, self.returns, self.mail_guard)
        self.moves = MoveParts(
            base,
            self.chats,
            self.agents,
            self.notifications,
            self.machines,
            self.routines,
            self.usage,
            self.post,
        )
        wire_sync(
            base,
            self.agents.roster,
            self.machines.directory,
            self.moves,
            self.memory,
            self.skills.switches,
            self.plugins,
            self.connectors,
            self.sign_ins,
            self.gmail_accounts,
            self.notifications,
        )
        self.upkeep = wire_upkeep(base, self.chats)
        wire_plane(base, self.machines.directory, self.doctor, lambda: self.upkeep.comes_back)

    async def start(self) -> None:
        base, parts = self.base, self.chats
        base.environment.start()
        await base.processes.sweep()
        await base.vault.start()
        await base.models.start()
        recover(base.db, parts.chats, parts.log, parts.inbox, parts.turns, parts.runner)
        for start in base.on_start:
            try:
                start()
            except Exception:
                logger.exception("%s failed at start-up", start)
        base.timers.start()

    async def close(self) -> None:
        """Nothing is recorded on the way down: the next start reads the store, as it would after a crash."""
        base = self.base
        base.timers.stop()
        self.chats.runner.close()
        await base.tasks.close()
        await base.processes.sweep()
        for close in (*base.on_close, base.models.close):
            await close()
        base.db.close()

    def caller_of(self, pid: int) -> Caller:
        """A descendant of the host is never the user."""
        id = self.base.processes.chat_of(pid)
        if id is None:
            return USER
        chat = self.chats.chats.find(id)
        return chat.caller if chat else Caller(kind="chat", name="a command")
