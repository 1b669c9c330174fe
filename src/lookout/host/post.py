"""Wires what crosses between machines by itself."""

from lookout.host.agents import AgentParts
from lookout.host.base import Base
from lookout.host.chats import ChatParts
from lookout.host.doctor import Doctor
from lookout.host.machines import MachineParts
from lookout.host.notifications import NotificationParts
from lookout.host.routines import RoutineParts
from lookout.host.teams import TeamParts
from lookout.host.usage import UsageParts
from lookout.operations.caller import USER
from lookout.post.address import AccountAddress
from lookout.post.allowance import SharedAllowance
from lookout.post.bulletins import Bulletins
from lookout.post.calls import FarCalls
from lookout.post.charges import DISMISSED, Charges
from lookout.post.conversations import SharedConversations
from lookout.post.delivering import Delivering
from lookout.post.letters import Letters
from lookout.post.notifying import Notifying
from lookout.post.obeying import Obeying
from lookout.post.operations import PostOperations
from lookout.post.placing import Placing
from lookout.post.postponing import Postponed
from lookout.post.returning import Returning
from lookout.post.slots import Slots
from lookout.post.spending import SharedSpending
from lookout.post.teams import OtherMachines
from lookout.post.terms import Terms
from lookout.post.webhooks import WebhookRelay
from lookout.sandbox.sandboxes import Sandboxes


class PostParts:
    def __init__(
        self,
        base: Base,
        parts: ChatParts,
        agents: AgentParts,
        teams: TeamParts,
        usage: UsageParts,
        machines: MachineParts,
        sandboxes: Sandboxes,
        doctor: Doctor,
    ) -> None:
        self._base, self._parts, self._teams = base, parts, teams
        self._roster, self._directory = roster, directory = agents.roster, machines.directory
        self.bulletins = bulletins = Bulletins(base.db, base.events, base.account, base.link)
        self.terms = terms = Terms(
            base.settings,
            base.machine.id,
            bulletins,
            directory,
            roster,
            teams.controls,
            usage.allowances,
            sandboxes,
        )
        machines.neighbours.unlisted = terms.agent
        self.letters = letters = Letters(
            base.db,
            base.clock,
            base.timers,
            base.post,
            base.machine.id,
            directory,
            terms,
            parts.chats,
            roster,
        )
        self.charges = Charges(
            base.db,
            base.post,
            letters,
            directory,
            terms,
            parts.chats,
            roster,
            teams.courier,
            teams.mail,
            teams.news,
        )
        teams.messaging.on_released.append(self.charges.released)
        agents.rows.describe.append(self.charges.describe)
        self._wire_deletion(agents)
        self._wire_guards(usage)
        self._wire_conversations()
        self._wire_delivery()
        self._wire_delegation(machines)
        base.table.add(operations := PostOperations(base.post, directory))
        doctor.checks["Mail"] = operations.findings

    def _wire_deletion(self, agents: AgentParts) -> None:
        base, stop = self._base, agents.operations.stop_errands
        agents.operations.deleting.append(self.charges.dismiss)
        base.post.on(
            DISMISSED,
            lambda _, body: base.db.after_commit(lambda: base.tasks.spawn(stop(USER, body["agent"]))),
        )

    def _wire_guards(self, usage: UsageParts) -> None:
        base, parts, teams, bulletins = self._base, self._parts, self._teams, self.bulletins
        returning = Returning(base.link, base.timers, parts.chats, parts.inbox, parts.turns)
        parts.seams.admit.append(returning.admit)
        parts.seams.prepare.insert(0, returning.prepare)
        Obeying(
            base.db,
            base.tasks,
            base.link,
            bulletins,
            self.terms,
            teams.controls,
            teams.pausing,
            teams.volume,
            usage.holding,
            usage.waiting,
        )
        SharedAllowance(base.link, bulletins, teams.allowance)
        SharedSpending(
            base.events,
            base.clock,
            base.link,
            bulletins,
            self.terms,
            self._roster,
            usage.ledger,
            usage.holding,
        )

    def _wire_conversations(self) -> None:
        base, parts, teams = self._base, self._parts, self._teams
        SharedConversations(
            base.db,
            base.settings,
            base.clock,
            base.tasks,
            base.link,
            base.post,
            self._directory,
            parts.chats,
            parts.log,
            teams.courier,
            teams.conversations,
            teams.mail,
            teams.asks,
            teams.settling,
        )

    def _wire_delivery(self) -> None:
        base, parts, teams = self._base, self._parts, self._teams
        delivering = Delivering(
            base.db,
            self.letters,
            self.charges,
            parts.chats,
            parts.inbox,
            parts.messaging,
            self._roster,
            teams.courier,
            teams.mail,
            teams.asks,
        )
        postponed = Postponed(
            base.db,
            base.clock,
            base.tasks,
            base.table,
            base.link,
            self.letters,
            delivering,
            parts.chats,
            parts.log,
            parts.questions,
            teams.controls,
            teams.courier,
        )
        base.on_start.append(postponed.start)

    def _wire_delegation(self, machines: MachineParts) -> None:
        base, parts, teams, directory = self._base, self._parts, self._teams, self._directory
        placing = Placing(
            base.db,
            base.clock,
            base.machine,
            machines.reach,
            directory,
            machines.card,
            base.projects,
            parts.chats,
            self.charges,
        )
        calls = FarCalls(
            base.router,
            base.redactor,
            base.post,
            machines.reach,
            directory,
            self.bulletins,
            self.terms,
            placing,
            parts.chats,
            parts.log,
            self._roster,
            teams.mail,
            teams.allowance,
        )
        teams.courier.elsewhere = OtherMachines(
            base.redactor,
            base.clock,
            base.link,
            directory,
            self.letters,
            self.charges,
            calls,
            parts.chats,
            parts.log,
        )

    def relay(self, notifying: NotificationParts, routines: RoutineParts) -> None:
        base, bulletins = self._base, self.bulletins
        AccountAddress(base.settings, base.link, bulletins)
        Notifying(base.link, base.post, bulletins, *notifying)
        notifying.record.ask_for_slot = Slots(base.clock, base.tasks, base.link, self._directory).ask
        WebhookRelay(
            base.db,
            base.clock,
            base.link,
            base.post,
            self._directory,
            bulletins,
            self.letters,
            self._teams.controls,
            routines.book,
            routines.secrets,
            routines.webhooks,
        )
