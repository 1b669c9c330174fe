"""Wires moves, export and import."""

from lookout.chats.notices import Notices
from lookout.host.agents import AgentParts
from lookout.host.base import Base
from lookout.host.chats import ChatParts
from lookout.host.machines import MachineParts
from lookout.host.post import PostParts
from lookout.host.routines import RoutineParts
from lookout.host.usage import UsageParts
from lookout.moves.custody import Custody
from lookout.moves.deposits import Deposits
from lookout.moves.files import FileOperations, Uploads
from lookout.moves.forwarding import Forwarding
from lookout.moves.landing import Landing
from lookout.moves.leaving import Leaving
from lookout.moves.operations import Doorkeeper, MoveOperations
from lookout.moves.owners import Owners
from lookout.moves.packing import Packing
from lookout.moves.records import Moves
from lookout.moves.standstill import Standstill
from lookout.moves.transfers import Receiving, Sending
from lookout.notifications.record import Notifications


class MoveParts:
    def __init__(
        self,
        base: Base,
        parts: ChatParts,
        agents: AgentParts,
        notifications: Notifications,
        machines: MachineParts,
        routines: RoutineParts,
        usage: UsageParts,
        post: PostParts,
    ) -> None:
        self._moves = Moves(base.db, base.events, base.home)
        self._owners, self._deposits = Owners(base.link), Deposits(base.db, base.vault, base.link)
        self._wire_both_ends(base, parts, agents, notifications)
        self._wire_transfers(base, parts, agents, machines)
        self._add_operations(base, parts, agents, machines)
        self.on_left, self.on_arrived = self._leaving.on_left, self._landing.on_arrived
        self._hold_still(base, parts, agents, routines, usage)
        self._follow_the_account(base, agents)
        self._forward(base, parts, routines, post)

    def _wire_both_ends(
        self, base: Base, parts: ChatParts, agents: AgentParts, notifications: Notifications
    ) -> None:
        db, machine, chats, turns, roster = base.db, base.machine, parts.chats, parts.turns, agents.roster
        moves, deposits = self._moves, self._deposits
        notices = Notices(base.redactor, chats, parts.log, turns)
        self._standstill = still = Standstill(
            db, base.events, base.clock, base.timers, base.link, chats, turns, roster, moves
        )
        self._leaving = leaving = Leaving(
            db, machine, chats, parts.runner, notices, notifications, roster, moves, deposits, still
        )
        self._landing = Landing(
            db,
            base.home,
            machine,
            base.projects,
            chats,
            turns,
            notices,
            roster,
            moves,
            deposits,
            still,
            leaving,
        )

    def _wire_transfers(
        self, base: Base, parts: ChatParts, agents: AgentParts, machines: MachineParts
    ) -> None:
        tasks, link, directory, roster = base.tasks, base.link, machines.directory, agents.roster
        moves, owners, leaving, landing = self._moves, self._owners, self._leaving, self._landing
        still, deposits = self._standstill, self._deposits
        self._packing = packing = Packing(base.db, base.clock, base.machine, base.projects, roster, moves)
        self._sending = sending = Sending(
            tasks, link, parts.seams, parts.chats, roster, moves, still, packing, deposits, leaving
        )
        receiving = Receiving(tasks, link, moves, landing)
        self._custody = custody = Custody(
            tasks, base.machine, link, directory, roster, moves, owners, sending, receiving, landing, leaving
        )
        directory.owners = owners.machine_of
        directory.on_changed.append(custody.directory_changed)
        directory.on_left.append(lambda _: custody.look_again())

    def _add_operations(
        self, base: Base, parts: ChatParts, agents: AgentParts, machines: MachineParts
    ) -> None:
        db, link, machine, roster = base.db, base.link, base.machine, agents.roster
        moves, packing, custody = self._moves, self._packing, self._custody
        self.uploads = Uploads(base.clock, base.timers, moves)
        Doorkeeper(base.home, machine, link, base.models, roster)
        base.table.add(
            MoveOperations(
                db,
                base.events,
                base.router,
                link,
                machines.directory,
                base.projects,
                parts.chats,
                roster,
                moves,
                packing,
                self._sending,
                custody,
            ),
            FileOperations(
                db,
                base.router,
                base.account,
                link,
                roster,
                agents.rows,
                moves,
                packing,
                self._landing,
                custody,
                self.uploads,
            ),
        )
        # The file is written where it was asked for, wherever the agent is.
        machines.reach.wrappers["export_agent"] = lambda _, given, proceed: proceed(
            {"machine": machine.id} | given
        )

    def _forward(self, base: Base, parts: ChatParts, routines: RoutineParts, post: PostParts) -> None:
        forwarding = Forwarding(
            base.db,
            base.link,
            post.letters,
            parts.chats,
            parts.log,
            parts.inbox,
            routines.book,
            routines.webhooks,
        )
        self._leaving.on_left += [post.charges.left, forwarding.left]
        self._landing.on_arrived.append(post.charges.arrived)

    def _hold_still(
        self, base: Base, parts: ChatParts, agents: AgentParts, routines: RoutineParts, usage: UsageParts
    ) -> None:
        still = self._standstill
        parts.seams.admit.insert(0, still.admit)
        parts.seams.prepare.insert(0, still.prepare)
        base.timers.holds.append(still.holds_timer)
        base.table.guards.append(still.guard)
        agents.rows.first.insert(0, still.standing)
        agents.rows.describe.append(still.describe)
        routines.venues.stands_still = lambda agent: still.applies(agent) or not base.link.caught_up
        base.link.on_caught_up.append(routines.firing.take_all_events)
        still.on_released.append(routines.firing.go_on)
        self._landing.on_arrived += [routines.firing.arrived, lambda _: usage.waiting.review_all()]

    def _follow_the_account(self, base: Base, agents: AgentParts) -> None:
        link, custody, deposits = base.link, self._custody, self._deposits
        base.on_start.append(custody.start)
        link.on_connected.insert(0, custody.catch_up)  # The rest must know whose the agents are.
        link.while_connected += [custody.follow, deposits.follow]
        link.on_left += [deposits.forget_the_account, self._owners.forget, custody.look_again]
        base.vault.on_changed.append(deposits.changed)
        agents.roster.on_deleted.append(lambda _: deposits.changed())
