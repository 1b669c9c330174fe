"""Wires named agents."""

from lookout.agents.activity import Activity
from lookout.agents.operations import AgentOperations
from lookout.agents.organizing import SectionOperations
from lookout.agents.photos import PhotoOperations
from lookout.agents.presence import Presence
from lookout.agents.roster import Roster
from lookout.agents.rows import Rows
from lookout.agents.sidebar import Sidebar
from lookout.host.base import Base
from lookout.host.chats import ChatParts


class AgentParts:
    def __init__(self, base: Base, parts: ChatParts) -> None:
        self.roster = Roster(base.db, base.events, base.clock, base.home, parts.chats)
        presence = Presence(base.router, base.projects, self.roster)
        parts.seams.tools.append(presence.tools)
        parts.seams.sections.append(presence.sections)
        parts.seams.admit.append(presence.admit)
        self.activity = Activity(parts.chats, self.roster)
        parts.seams.around_tool += [self.activity.around_tool, presence.around_tool]
        parts.seams.settled.append(self.activity.settled)
        parts.seams.describe.append(self.activity.describe)
        self.rows = Rows(
            base.db, base.machine, base.projects, parts.chats, parts.inbox, parts.views, self.roster
        )
        self.operations = AgentOperations(
            base.redactor,
            base.projects,
            parts.chats,
            parts.turns,
            parts.tuning,
            parts.removal,
            self.roster,
            self.rows,
            parts.log,
        )
        base.table.add(
            self.operations,
            SectionOperations(self.roster),
            PhotoOperations(self.roster, self.rows),
            Sidebar(base.db, base.events, base.projects, parts.chats, parts.views, self.roster, self.rows),
        )
