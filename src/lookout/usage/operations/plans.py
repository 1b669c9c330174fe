"""What each provider's plans have left."""

from typing import Literal

from pydantic import Field

from lookout.models.accounts import Account
from lookout.models.providers import Providers
from lookout.operations.caller import ANYONE, YOU_AND_APPS, Caller
from lookout.operations.definition import Input, operation
from lookout.system.clock import Clock
from lookout.system.shapes import Shape, Time
from lookout.usage.forecast import Forecast, Tank, forecast, most_pressing
from lookout.usage.plans import Billing, Closure, Plans
from lookout.usage.signals import Window
from lookout.usage.waiting import Waiting


class PlanWindow(Shape):
    window: str = Field(
        description="A plan's window by its length, such as `5h`; a rate limit by what it counts."
    )
    model: str | None = Field(description="Set on a limit of one model.")
    used_percent: float
    resets_at: Time | None
    rate_per_hour: float | None = Field(description="Null while readings span under twenty minutes.")
    empty_at: Time | None = Field(description="Null if its reset comes first.")


class Closed(Shape):
    model: str | None = Field(description="Null when every model of the account is closed.")
    window: str | None
    resets_at: Time | None
    probe_at: Time | None = Field(description="When a request may next try it, if no reset is known.")
    message: str
    words: str | None = Field(description="The provider's own words.")


class AccountUsage(Shape):
    account: str = Field(description="Its label.")
    state: Literal["open", "spent"]
    billing: Billing
    windows: list[PlanWindow]
    closed: list[Closed]


class ProviderUsage(Shape):
    provider: str
    accounts: list[AccountUsage]
    forecast: Forecast | None = Field(description="Null while readings span under twenty minutes.")


class PlanUsage(Shape):
    now: Time
    providers: list[ProviderUsage]


class RecheckPlans(Input):
    provider: str | None = Field(None, description="Only this one.")


class PlanOperations:
    def __init__(self, clock: Clock, providers: Providers, plans: Plans, waiting: Waiting) -> None:
        self._clock = clock
        self._providers = providers
        self._plans = plans
        self._waiting = waiting

    @operation(ANYONE, reads=True)
    def usage(self, caller: Caller, given: Input) -> PlanUsage:
        """What each provider's plan has left, when it resets, and when it runs out if use goes on as in the past two hours.
        Read it before you start a batch of chats on one provider."""
        return PlanUsage(
            now=self._clock.now(), providers=[self._provider(name) for name in self._providers.names()]
        )

    @operation(YOU_AND_APPS)
    def recheck_plans(self, caller: Caller, given: RecheckPlans) -> PlanUsage:
        """Forget which accounts were spent, as after adding credit. The chats that wait try again now."""
        for name in [self._providers.known(given.provider)] if given.provider else self._providers.names():
            for account in self._providers.accounts(name):
                self._plans.forget(account)
        self._waiting.review_all()
        return self.usage(caller, given)

    def _provider(self, name: str) -> ProviderUsage:
        accounts = self._providers.accounts(name)
        kinds = {(window.name, window.model) for each in accounts for window in self._plans.windows(each)}
        forecasts = [found for kind in sorted(kinds) if (found := self._forecast(accounts, *kind))]
        return ProviderUsage(
            provider=name,
            accounts=[self._account(each) for each in accounts],
            forecast=most_pressing(forecasts),
        )

    def _forecast(self, accounts: list[Account], name: str, model: str) -> Forecast | None:
        tanks, bottomless = [], False
        for account in accounts:
            windows = self._plans.windows(account)
            window = next((each for each in windows if (each.name, each.model) == (name, model)), None)
            closure = next((each for each in self._closed(account) if each.model in ("", model)), None)
            readings = self._plans.readings(account, window) if window else []
            if closure:
                tanks.append(Tank(0, closure.problem.resets_at, readings))
            elif window:
                tanks.append(Tank(100 - window.used, window.resets_at, readings))
            else:
                bottomless = True
        found = forecast(name, tanks, self._clock.now())
        return (
            found.model_copy(update={"empty_at": None, "reopens_at": None}) if found and bottomless else found
        )

    def _closed(self, account: Account) -> list[Closure]:
        return [each for each in self._plans.closures(account) if each.opens_at > self._clock.now()]

    def _account(self, account: Account) -> AccountUsage:
        closures = self._closed(account)
        return AccountUsage(
            account=account.label,
            state="spent" if any(not closure.model for closure in closures) else "open",
            billing=self._plans.billing(account),
            windows=[self._window(account, window) for window in self._plans.windows(account)],
            closed=[
                Closed(
                    model=closure.model or None,
                    window=closure.window,
                    resets_at=closure.problem.resets_at,
                    probe_at=None if closure.problem.resets_at else closure.opens_at,
                    message=closure.problem.message,
                    words=closure.problem.words,
                )
                for closure in closures
            ],
        )

    def _window(self, account: Account, window: Window) -> PlanWindow:
        tank = Tank(100 - window.used, window.resets_at, self._plans.readings(account, window))
        own = forecast(window.name, [tank], self._clock.now())
        return PlanWindow(
            window=window.name,
            model=window.model or None,
            used_percent=window.used,
            resets_at=window.resets_at,
            rate_per_hour=own.rate_per_hour if own else None,
            empty_at=own.empty_at if own else None,
        )
