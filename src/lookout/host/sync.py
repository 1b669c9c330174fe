"""Wires sync."""

from lookout.agents.roster import Roster
from lookout.connectors.auth.sign_ins import SignIns
from lookout.gmail.accounts import Accounts
from lookout.host.base import Base
from lookout.host.connectors import ConnectorParts
from lookout.host.moves import MoveParts
from lookout.machines.directory import Directory
from lookout.memory.library import Library
from lookout.notifications.record import Notifications
from lookout.plugins.records import Plugins
from lookout.skills.switches import Switches
from lookout.sync.agreements import Agreements
from lookout.sync.items import Clash, Items
from lookout.sync.kind import Kind
from lookout.sync.kinds.connectors import Connectors
from lookout.sync.kinds.gmail import Gmail
from lookout.sync.kinds.memory import Memories
from lookout.sync.kinds.rules import Rules
from lookout.sync.kinds.sign_ins import BrowserSignIns
from lookout.sync.kinds.skills import PluginList, SkillSwitches
from lookout.sync.operations import SyncOperations
from lookout.sync.renewals import Renewals
from lookout.sync.rounds import Rounds
from lookout.sync.versions import Versions


def wire_sync(
    base: Base,
    roster: Roster,
    directory: Directory,
    moves: MoveParts,
    memory: Library,
    switches: Switches,
    plugins: Plugins,
    connectors: ConnectorParts,
    sign_ins: SignIns,
    gmail: Accounts,
    notifications: Notifications,
) -> None:
    def name_of_agent(id: str) -> str:
        here, listed = roster.find(id), directory.agent(id)
        return here.name if here else str(listed["name"]) if listed else "a deleted agent"

    def asked_of(kind: Kind) -> str:
        return f"sync {base.machine.id} {kind.name} "

    def ask_to_choose(clashes: list[Clash]) -> None:
        kind, titles = clashes[0].kind, ", ".join(each.kind.title(each.name) for each in clashes)
        body = f"Choose which to keep, in Settings or with `lookout sync`: {titles}"
        title = f"{base.machine.name} and another machine changed the same thing"
        key = f"{asked_of(kind)}{clashes[0].id} {clashes[0].theirs.revision}"
        notifications.announce(kind.page, title, body, key=key)

    link, events = base.link, base.events
    signed_in = BrowserSignIns(base.redactor, roster, connectors.directory, connectors.pool, sign_ins)
    kinds = (
        Rules(events, base.home),
        Connectors(connectors.records, connectors.editing, name_of_agent),  # Where each may run comes first.
        PluginList(plugins),
        Gmail(gmail, connectors.records, connectors.editing),
        signed_in,
        SkillSwitches(switches),
        Memories(events, memory.everywhere),
    )
    agreements, versions = Agreements(base.db), Versions(link.bucket("sync"))
    items = Items(base.db, base.machine.id, agreements, versions)
    rounds = Rounds(events, base.settings, base.clock, base.timers, link, agreements, versions, items, kinds)
    renewals = Renewals(link, agreements, items, signed_in)

    rounds.on_clashes.append(ask_to_choose)
    rounds.on_settled.append(lambda kind: notifications.withdraw_announced(asked_of(kind)))
    sign_ins.lock_everywhere = renewals.lock
    moves.on_left.append(lambda agent: agreements.forget(signed_in.name, f"agent/{agent}/"))
    moves.on_arrived.append(lambda _: rounds.soon([signed_in]))
    link.on_connected.append(rounds.now)
    link.while_connected += [rounds.follow_machine, rounds.follow_account, rounds.work]
    link.on_left += [renewals.forget_the_account, rounds.forget_the_account]
    base.table.add(SyncOperations(link, base.redactor, items, rounds))
