"""Wires the mail guard, and Gmail."""

from lookout.connectors.auth.returns import Returns
from lookout.gmail.accounts import Accounts
from lookout.gmail.connector import GmailSource
from lookout.gmail.google import Google
from lookout.gmail.guard.answers import Answers
from lookout.gmail.guard.borders import Borders
from lookout.gmail.guard.clearance import Clearance
from lookout.gmail.guard.operations import GuardOperations
from lookout.gmail.oauth import OAuth
from lookout.gmail.operations import GmailOperations
from lookout.host.agents import AgentParts
from lookout.host.base import Base
from lookout.host.chats import ChatParts
from lookout.host.connectors import ConnectorParts
from lookout.host.usage import UsageParts


def wire_mail_guard(base: Base, parts: ChatParts, agents: AgentParts, usage: UsageParts) -> Clearance:
    chats, log, seams = parts.chats, parts.log, parts.seams
    clearance = Clearance(base.db, base.models, chats, log)
    borders, answers = Borders(chats, clearance), Answers(chats, log, clearance)
    usage.policies.bars.append(clearance)
    seams.gates.append(clearance.gate)
    seams.screen.append(borders.screen)
    seams.around_tool.insert(0, borders.around_tool)  # Outermost, to see the labels that the others add.
    seams.describe.append(answers.describe)
    base.table.guards.append(answers.guard)
    base.table.screens.append(answers.screen)
    operations = GuardOperations(base.events, base.models, chats, log, agents.roster, clearance)
    operations.on_change.append(usage.waiting.review_all)
    base.table.add(operations)
    return clearance


def wire_gmail(
    base: Base, parts: ChatParts, connectors: ConnectorParts, returns: Returns, clearance: Clearance
) -> Accounts:
    google, accounts = Google(base.environ), Accounts(base.db, base.settings, base.events, base.vault)
    oauth = OAuth(base.clock, base.vault, returns, google, accounts)
    connectors.seams.sources.append(GmailSource(google, oauth, accounts, clearance, parts.chats).connectors)
    base.table.add(GmailOperations(base.vault, accounts, oauth, connectors.editing.forget))
    base.on_close.append(google.close)
    return accounts
