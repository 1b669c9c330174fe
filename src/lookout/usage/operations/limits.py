"""An agent's limits and models, and the time zone that its days are counted in."""

from contextlib import suppress
from functools import partial

from pydantic import Field

from lookout.agents.operations import OneAgent
from lookout.agents.roster import Agent, Roster
from lookout.chats.records import Problem
from lookout.chats.tuning import Tuning
from lookout.models.registry import Models
from lookout.operations.caller import ANYONE, ONLY_YOU, Caller
from lookout.operations.definition import Commit, Input, operation
from lookout.store import zone
from lookout.store.events import Events
from lookout.store.settings import Settings
from lookout.system.errors import Refusal
from lookout.system.shapes import Shape
from lookout.usage.allowances import Allowance, Allowances, Limits
from lookout.usage.fallbacks import Fallbacks
from lookout.usage.holding import Holding
from lookout.usage.ledger import Ledger, Totals
from lookout.usage.plans import Plans
from lookout.usage.policy import Policies
from lookout.usage.spending import cannot_hold
from lookout.usage.waiting import Waiting


class SetLimits(OneAgent, Limits):
    pass


class SetAllowedModels(OneAgent):
    models: list[str] | None = Field(
        max_length=200, description="Null allows any. Its own model is always listed."
    )


class AgentLimits(Allowance):
    own_model: str | None
    today: Totals = Field(
        description="What it has spent so far, with its subagents and the chats that it started."
    )
    turns_this_hour: int
    zone: str
    reached: Problem | None = Field(description="The limit that now holds back the turns it would start.")
    warnings: list[str] = Field(description="Where a dollar limit can't hold.")
    uncapped_fallbacks: list[str] = Field(
        description="Fallbacks billed per token, while it has no `dayDollars`."
    )


class SetTimeZone(Input):
    zone: str | None = Field(max_length=100, description="An IANA name. Null goes back to this machine's.")


class TimeZone(Shape):
    zone: str
    machine_zone: str
    chosen: bool


class LimitOperations:
    def __init__(
        self,
        settings: Settings,
        events: Events,
        models: Models,
        tuning: Tuning,
        roster: Roster,
        allowances: Allowances,
        plans: Plans,
        policies: Policies,
        waiting: Waiting,
        fallbacks: Fallbacks,
        ledger: Ledger,
        holding: Holding,
    ) -> None:
        self._settings = settings
        self._events = events
        self._models = models
        self._tuning = tuning
        self._roster = roster
        self._allowances = allowances
        self._plans = plans
        self._policies = policies
        self._waiting = waiting
        self._fallbacks = fallbacks
        self._ledger = ledger
        self._holding = holding

    @operation(ANYONE, target="agent", reads=True)
    async def limits(self, caller: Caller, given: OneAgent) -> AgentLimits:
        """An agent's limits, fallback models and allowed models, and what it has spent today."""
        agent = self._roster.get(given.agent)
        return (await self._viewer(agent))()

    @operation(ONLY_YOU, target="agent")
    async def set_limits(self, caller: Caller, given: SetLimits) -> Commit[AgentLimits]:
        """Set what an agent may spend in a turn or a day, and how many turns it may start by itself in an hour. A
        field left out keeps its value; null removes that limit."""
        view = await self._viewer(self._roster.get(given.agent))

        def commit() -> AgentLimits:
            agent = self._roster.get(given.agent).agent
            self._allowances.change(agent, **given.named(*Limits.model_fields))
            self._holding.release(agent)
            return view()

        return commit

    @operation(ONLY_YOU, target="agent")
    async def set_allowed_models(self, caller: Caller, given: SetAllowedModels) -> Commit[AgentLimits]:
        """Keep an agent to these models: its own chat, its subagents, and any chat that it starts."""
        agent = self._roster.get(given.agent)
        view, listed = await self._viewer(agent), None
        if given.models is not None:
            # One that is listed already may have lost its provider, and must not block the others.
            before = self._allowances.of(agent.agent).allowed_models or []
            self._tuning.checked_list([model for model in given.models if model not in before])
            listed = list(dict.fromkeys([agent.model or await self._models.default(), *given.models]))

        def commit() -> AgentLimits:
            self._allowances.change(self._roster.get(agent.agent).agent, allowed_models=listed)
            self._waiting.review_all()
            return view()

        return commit

    @operation(ANYONE, reads=True)
    def time_zone(self, caller: Caller, given: Input) -> TimeZone:
        """The user's time zone, which decides where a day begins."""
        return TimeZone(
            zone=zone.user_zone(self._settings).key,
            machine_zone=zone.default_zone(self._settings).key,
            chosen=bool(self._settings.get(zone.SETTING)),
        )

    @operation(ONLY_YOU)
    def set_time_zone(self, caller: Caller, given: SetTimeZone) -> TimeZone:
        """Set the user's time zone. What was already spent keeps the day that it was entered under."""
        self._settings.set(zone.SETTING, None if given.zone is None else zone.zone_named(given.zone).key)
        self._events.changed("zone")
        for agent in self._allowances.agents():
            self._holding.release(agent)
        return self.time_zone(caller, given)

    async def _viewer(self, agent: Agent) -> Commit[AgentLimits]:
        own, unpriced = agent.model, []
        with suppress(Refusal):
            own = own or await self._models.default()
        allowance = self._allowances.of(agent.agent)
        models = [own, *allowance.fallbacks, *(allowance.allowed_models or ())]
        for model in dict.fromkeys(filter(None, [*models, *self._ledger.unpriced_today(agent.agent)])):
            with suppress(Refusal):  # Its provider is gone, so nothing is spent on it.
                priced = (await self._models.details(model)).prices
                if not priced and self._plans.standing(model)["billing"] != "plan":
                    unpriced.append(model)
        return partial(self._view, agent.agent, own, unpriced)

    def _view(self, agent: str, own: str | None, unpriced: list[str]) -> AgentLimits:
        allowance = self._allowances.of(agent)
        return AgentLimits(
            **dict(allowance) | {"allowed_models": self._policies.allowed(agent)},
            own_model=own,
            today=self._ledger.spent_today(agent),
            turns_this_hour=len(self._holding.turns_this_hour(agent)),
            zone=zone.user_zone(self._settings).key,
            reached=self._holding.reached(agent),
            warnings=[cannot_hold(model) for model in unpriced if allowance.caps_dollars],
            uncapped_fallbacks=self._fallbacks.uncapped(agent),
        )
