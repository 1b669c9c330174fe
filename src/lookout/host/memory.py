"""Wires memory."""

from lookout.agents.roster import Roster
from lookout.host.base import Base
from lookout.host.chats import ChatParts
from lookout.host.teams import TeamParts
from lookout.memory.learning import Learning
from lookout.memory.library import Library
from lookout.memory.operations import MemoryOperations
from lookout.memory.recall import Recall


def wire_memory(base: Base, parts: ChatParts, roster: Roster, teams: TeamParts) -> Library:
    chats, log, seams = parts.chats, parts.log, parts.seams
    library = Library(base.db, base.events, base.clock, base.redactor, base.home, chats)
    base.projects.on_deleted.append(library.project_deleted)
    recall = Recall(base.router, base.redactor, base.home, chats, library)
    seams.tools.append(recall.tools)
    seams.prepare.append(recall.prepare)
    seams.sections.append(recall.sections)
    seams.around_tool.append(recall.around_tool)
    learning = Learning(
        base.db,
        base.clock,
        base.timers,
        base.tasks,
        base.redactor,
        base.models,
        chats,
        log,
        parts.asking,
        roster,
        library,
        teams.controls.is_paused,
    )
    teams.pausing.on_released.append(learning.resumed)
    seams.settled.append(learning.settled)
    parts.compaction.before.append(learning.before_compaction)
    base.table.add(MemoryOperations(base.redactor, base.projects, chats, log, roster, library, learning))
    return library
