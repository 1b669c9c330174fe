"""Wires plans, the ledger and limits."""

from lookout.host.agents import AgentParts
from lookout.host.base import Base
from lookout.host.chats import ChatParts
from lookout.notifications.record import Notifications
from lookout.usage.allowances import Allowances
from lookout.usage.books import Books
from lookout.usage.fallbacks import Fallbacks
from lookout.usage.holding import Holding
from lookout.usage.ledger import Ledger
from lookout.usage.operations.history import HistoryOperations
from lookout.usage.operations.limits import LimitOperations
from lookout.usage.operations.plans import PlanOperations
from lookout.usage.plans import Plans
from lookout.usage.policy import Policies
from lookout.usage.routing import Routing
from lookout.usage.spending import Spending
from lookout.usage.vetting import Vetting
from lookout.usage.waiting import Waiting


class UsageParts:
    def __init__(
        self, base: Base, parts: ChatParts, agents: AgentParts, notifications: Notifications
    ) -> None:
        db, events, settings, clock, models = base.db, base.events, base.settings, base.clock, base.models
        chats, turns, roster = parts.chats, parts.turns, agents.roster
        self.allowances = allowances = Allowances(db, events)
        self.plans = plans = Plans(db, events, clock, base.redactor, models.providers)
        self.policies = policies = Policies(db, chats, base.projects, roster, allowances)
        self.routing = routing = Routing(db, clock, models, chats, plans, policies)
        self.waiting = waiting = Waiting(
            db, events, settings, clock, chats, turns, notifications, plans, policies, routing
        )
        self.ledger = ledger = Ledger(db, settings, clock, chats, base.projects, roster)
        self.holding = holding = Holding(
            db,
            settings,
            clock,
            base.timers,
            chats,
            parts.inbox,
            turns,
            notifications,
            roster,
            allowances,
            ledger,
        )
        self.spending = Spending(
            db, models, chats, parts.log, notifications, roster, allowances, ledger, holding
        )
        self.vetting = Vetting(models, base.projects, chats, allowances, plans, policies, routing, waiting)
        fallbacks = Fallbacks(parts.tuning, allowances, plans, policies, waiting)
        agents.operations.on_saved.append(fallbacks.saved)
        agents.operations.describe.append(fallbacks.describe)
        self._fill_seams(base, parts)
        base.table.add(
            PlanOperations(clock, models.providers, plans, waiting),
            HistoryOperations(settings, base.projects, roster, ledger),
            LimitOperations(
                settings,
                base.events,
                models,
                parts.tuning,
                roster,
                allowances,
                plans,
                policies,
                waiting,
                fallbacks,
                ledger,
                holding,
            ),
        )

    def _fill_seams(self, base: Base, parts: ChatParts) -> None:
        seams, routing, waiting = parts.seams, self.routing, self.waiting
        # Routing comes first: a claim on a limit needs the price of the model that it settles on.
        seams.gates += [routing.gate, self.spending.gate]
        seams.answered += [
            routing.answered,
            Books(base.events, self.plans, self.ledger, self.spending).answered,
        ]
        seams.admit.append(self.holding.admit)
        seams.started += [self.holding.started, waiting.started]
        seams.waiting += [routing.waiting, waiting.notify]
        seams.settled.append(self.spending.settled)
        seams.describe += [routing.describe, self.holding.describe]
        parts.starting.steps.insert(
            0, self.vetting.starting
        )  # It refuses before any other step makes something.
        parts.tuning.steps += [self.vetting.retuning, self.spending.retuning]
        parts.tuning.try_now = waiting.try_now
        routing.on_reopened.append(waiting.review_all)
        base.models.describe.append(self.plans.standing)
        base.models.on_change.append(waiting.review_all)
        base.on_start.append(waiting.review_all)  # A key in the environment may have changed.
