"""An agent's fallback models, as a part of its profile."""

from lookout.agents.operations import Profile
from lookout.agents.roster import Agent
from lookout.chats.tuning import Tuning
from lookout.system.shapes import Json
from lookout.usage.allowances import Allowances
from lookout.usage.plans import Plans
from lookout.usage.policy import Policies
from lookout.usage.waiting import Waiting


class Fallbacks:
    def __init__(
        self, tuning: Tuning, allowances: Allowances, plans: Plans, policies: Policies, waiting: Waiting
    ) -> None:
        self._tuning = tuning
        self._allowances = allowances
        self._plans = plans
        self._policies = policies
        self._waiting = waiting

    def saved(self, agent: Agent, given: Profile) -> None:
        if given.named("fallbacks"):
            listed, before = (
                list(dict.fromkeys(given.fallbacks or ())),
                self._allowances.of(agent.agent).fallbacks,
            )
            # One that is listed already may have lost its provider, and must not block the others.
            for model in self._tuning.checked_list([model for model in listed if model not in before]):
                if refusal := self._policies.refusal_for(agent.agent, model):
                    raise refusal
            self._allowances.change(agent.agent, fallbacks=listed)
        if given.named("fallbacks", "model"):
            self._waiting.review_all()

    def describe(self, agent: Agent) -> Json:
        billed = self.uncapped(agent.agent)
        offer = "is billed per token, and this agent has no daily dollar limit. The user can set one: `dayDollars` in"
        note = f"{billed[0]} {offer} `set_limits`." if billed else None
        return {"fallbacks": self._allowances.of(agent.agent).fallbacks, "note": note}

    def uncapped(self, agent: str) -> list[str]:
        """Those billed per token, while the agent has no daily dollar limit."""
        allowance = self._allowances.of(agent)
        listed = [] if allowance.day_dollars else allowance.fallbacks
        return [model for model in listed if self._plans.standing(model)["billing"] == "per_token"]
