"""Wires named agents."""

from lookout.agents.operations import AgentOperations
from lookout.agents.presence import Presence
from lookout.agents.roster import Roster
from lookout.host.base import Base
from lookout.host.chats import ChatParts


class AgentParts:
    def __init__(self, base: Base, parts: ChatParts) -> None:
        self.roster = Roster(base.db, base.events, base.clock, base.home, parts.chats)
        presence = Presence(base.router, base.projects, self.roster)
        parts.seams.tools.append(presence.tools)
        parts.seams.sections.append(presence.sections)
        parts.seams.admit.append(presence.admit)
        self.operations = AgentOperations(
            base.machine,
            base.redactor,
            base.projects,
            parts.chats,
            parts.turns,
            parts.tuning,
            parts.removal,
            self.roster,
        )
        base.table.add(self.operations)
