"""Wires the mail guard, and Gmail."""

from lookout.gmail.guard.answers import Answers
from lookout.gmail.guard.borders import Borders
from lookout.gmail.guard.clearance import Clearance
from lookout.gmail.guard.operations import GuardOperations
from lookout.host.agents import AgentParts
from lookout.host.base import Base
from lookout.host.chats import ChatParts
from lookout.host.usage import UsageParts


def wire_mail_guard(base: Base, parts: ChatParts, agents: AgentParts, usage: UsageParts) -> Clearance:
    chats, log, seams = parts.chats, parts.log, parts.seams
    clearance = Clearance(base.db, base.models, chats, log)
    borders, answers = Borders(chats, clearance), Answers(chats, log, clearance)
    usage.policies.bars.append(clearance)
    seams.gates.append(clearance.gate)
    seams.screen.append(borders.screen)
    seams.around_tool.insert(0, borders.around_tool)  # Outermost, to see the labels that the others add.
    base.table.guards.append(answers.guard)
    base.table.screens.append(answers.screen)
    operations = GuardOperations(base.events, base.models, chats, log, agents.roster, clearance)
    operations.on_change.append(usage.waiting.review_all)
    base.table.add(operations)
    return clearance
