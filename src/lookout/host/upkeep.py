"""Wires safe restarts, staying awake and backups."""

from lookout.host.base import Base
from lookout.host.chats import ChatParts
from lookout.upkeep.awake import Awake
from lookout.upkeep.draining import Draining
from lookout.upkeep.operations import UpkeepOperations
from lookout.upkeep.waking import cut_after_sleep


def wire_upkeep(base: Base, parts: ChatParts) -> UpkeepOperations:
    seams = parts.seams
    draining = Draining(base.clock, base.timers, parts.runner)
    awake = Awake(base.db, base.settings, base.events, base.clock, base.timers, base.environ)
    seams.gates[:] = [draining.gate, *seams.gates, cut_after_sleep]
    seams.around_tool.append(draining.around_tool)
    seams.waiting += [draining.stirred, awake.stirred]
    seams.settled += [draining.stirred, awake.stirred]
    parts.turns.on_runnable.append(lambda _: awake.review())
    parts.questions.on_answered.append(lambda _: awake.review())
    base.on_start.append(awake.review)
    base.on_close.append(awake.close)
    operations = UpkeepOperations(base.home, base.settings, base.events, base.clock, draining, awake)
    base.table.add(operations)
    return operations
