"""What each account has left, as its responses told it, and which accounts are closed until when.

No provider can be asked how its plan stands, so a closure ends in doubt rather than in certainty: once its time
has come, one request finds out, and only a reply removes it.
"""

from typing import Literal

from lookout.chats.records import Problem
from lookout.chats.retries import LONGEST_RATE_LIMIT, problem_of
from lookout.models.accounts import Account
from lookout.models.model import ModelFailure
from lookout.models.providers import Providers
from lookout.store.database import Database
from lookout.store.events import Events
from lookout.system.clock import Clock
from lookout.system.redactor import Redactor
from lookout.system.shapes import Json, Shape
from lookout.usage.forecast import PACE_SECONDS, Reading
from lookout.usage.signals import WEEK, Window, windows_in

FIRST_PROBE, LONGEST_PROBE = 60, 1800
_BRIEF_WINDOW = 600
"""Seconds. A rate limit that refills sooner has no pace worth keeping."""
Billing = Literal["plan", "per_token", "unmetered"]


class Closure(Shape):
    account: str
    model: str
    """Empty when every model of the account is closed."""
    problem: Problem
    window: str | None
    since: float
    at: float
    """When a response last said so."""
    opens_at: float
    """Its reset; or its next probe, when no reset is known."""
    probes: int


class Plans:
    def __init__(
        self, db: Database, events: Events, clock: Clock, redactor: Redactor, providers: Providers
    ) -> None:
        self._db = db
        self._events = events
        self._clock = clock
        self._redactor = redactor
        self._providers = providers

    def accounts(self, model: str) -> list[Account]:
        return self._providers.accounts(model.partition("/")[0])

    def closures(self, account: Account) -> list[Closure]:
        """The last to open comes first."""
        rows = self._db.kept.all(
            "SELECT * FROM plan_closures WHERE account = ? ORDER BY opens_at DESC", account.id
        )
        return [Closure(**row) for row in rows]

    def closure(self, account: Account, model: str) -> Closure | None:
        """Even one whose time has come."""
        return next((each for each in self.closures(account) if each.model in ("", model)), None)

    def is_open(self, account: Account, model: str) -> bool:
        closure = self.closure(account, model)
        return closure is None or closure.opens_at <= self._clock.now()

    def spent(self, model: str) -> Closure | None:
        """When no account can run a model: the closure that ends first."""
        accounts = self.accounts(model)
        if any(self.is_open(account, model) for account in accounts):
            return None
        closures = [closure for account in accounts if (closure := self.closure(account, model))]
        return min(closures, key=lambda closure: closure.opens_at, default=None)

    def windows(self, account: Account) -> list[Window]:
        return [window.as_of(self._clock.now()) for window in self._as_read(account)]

    def left(self, account: Account) -> float | None:
        """The percent that is left of its fullest window; None for an account that reports no plan."""
        return min((100 - window.used for window in self.windows(account) if not window.model), default=None)

    def billing(self, account: Account) -> Billing:
        if account.subscription or self.left(account) is not None:
            return "plan"
        return "per_token" if account.has_key else "unmetered"

    def readings(self, account: Account, window: Window) -> list[Reading]:
        rows = self._db.all(
            "SELECT at, used FROM plan_readings WHERE account = ? AND model = ? AND name = ? AND at >= ? ORDER BY at",
            *(account.id, window.model, window.name, self._clock.now() - PACE_SECONDS),
        )
        return [Reading(*row) for row in rows]

    def standing(self, model: str) -> Json:
        """Fields of a model's row in `models`."""
        accounts, spent = self.accounts(model), self.spent(model)
        usable = [account for account in accounts if self.is_open(account, model)]
        billings = {self.billing(account) for account in usable or accounts}
        lefts = [left for account in usable if (left := self.left(account)) is not None]
        return {
            "plan_state": "spent" if spent else "open",
            "plan_left": 0 if spent else max(lefts, default=None),
            "resets_at": spent and spent.problem.resets_at,
            "billing": next((each for each in ("per_token", "plan") if each in billings), "unmetered"),
        }

    def answered(self, account: Account, model: str, headers: dict[str, str]) -> float | None:
        """Take in a reply's windows. Returns the points of the account's week that went with it, if it has one."""
        now = self._clock.now()
        windows = windows_in(headers, model, now)
        week = next((window for window in windows if window.name == WEEK), None)
        before = week and next((window for window in self.windows(account) if window.name == WEEK), week)
        self._store(account, windows)
        for window in windows:
            if window.used >= 100 and (window.resets_at or 0) > now + LONGEST_RATE_LIMIT:
                problem = Problem(
                    code="spent",
                    message=f"The plan at {account.title} is used up.",
                    next="Wait for it to reset, or choose another model.",
                    model=model,
                    resets_at=window.resets_at,
                )
                self._close(account, window.model, problem, window.name)
        return max(week.used - before.used, 0) if week and before else None

    def refused(self, account: Account, model: str, failure: ModelFailure, *, closes: bool) -> None:
        now = self._clock.now()
        windows = windows_in(failure.headers, model, now)
        self._store(account, windows)
        if not closes:
            return
        full = [window for window in windows if window.used >= 100]
        last = max(full, key=lambda window: window.resets_at or 0, default=None)
        problem = Problem(**self._redactor.json(problem_of(failure, model, now).model_dump()))
        problem.resets_at = max(problem.resets_at or 0, (last and last.resets_at) or 0) or None
        if failure.kind == "rate_limit" and (problem.resets_at or 0) <= now + LONGEST_RATE_LIMIT:
            problem.resets_at = None  # Its short waits were tried, and came to nothing.
        # Credit at Anthropic or OpenAI covers every model. Gemini counts by model, and so may a gateway.
        whole = failure.kind == "spent" and account.api in ("anthropic", "responses")
        self._close(
            account, last.model if last else "" if whole else model, problem, last.name if last else None
        )

    def proved_open(self, account: Account, model: str, sent: float) -> bool:
        """A request sent at `sent` was answered. It says nothing of a closure that came after it left."""
        sql = "DELETE FROM plan_closures WHERE account = ? AND model IN ('', ?) AND at < ?"
        if reopened := bool(self._db.run(sql, account.id, model, sent).rowcount):
            self._events.changed("plans")
        return reopened

    def doubt(self, model: str, *, known_resets: bool) -> None:
        """Bring the next probe of a model's accounts forward to now."""
        for account in self.accounts(model):
            for closure in self.closures(account):
                if closure.model in ("", model) and (known_resets or not closure.problem.resets_at):
                    key = {"account": account.id, "model": closure.model}
                    self._db.update("plan_closures", key, {"opens_at": self._clock.now()})

    def forget(self, account: Account) -> None:
        self._db.run("DELETE FROM plan_closures WHERE account = ?", account.id)
        self._db.run("DELETE FROM plan_windows WHERE account = ? AND used >= 100", account.id)
        self._events.changed("plans")

    def _close(self, account: Account, model: str, problem: Problem, window: str | None) -> None:
        now = self._clock.now()
        earlier = next((each for each in self.closures(account) if each.model == model), None)
        probed = earlier is not None and earlier.opens_at <= now
        if earlier and not probed and not problem.resets_at:
            return  # Requests that left together are refused together.
        if earlier and now > (earlier.problem.resets_at or now) + LONGEST_PROBE:
            earlier = None  # That one ended long ago, with nobody waiting to see it.
        probes = earlier.probes + probed if earlier else 0
        backoff = min(FIRST_PROBE * 2 ** min(probes, 10), LONGEST_PROBE)
        # A provider whose resets keep coming to nothing is believed less each time.
        opens_at = max(problem.resets_at, now + 2 ** min(probes, 10)) if problem.resets_at else now + backoff
        closure = Closure(
            account=account.id,
            model=model,
            problem=problem,
            window=window,
            since=earlier.since if earlier else now,
            at=now,
            opens_at=opens_at,
            probes=probes,
        )
        self._db.insert("plan_closures", dict(closure), replace=True)
        self._events.changed("plans")

    def _as_read(self, account: Account) -> list[Window]:
        sql = "SELECT name, model, used, resets_at FROM plan_windows WHERE account = ? ORDER BY model, name"
        return [Window(*row) for row in self._db.kept.all(sql, account.id)]

    def _store(self, account: Account, windows: list[Window]) -> None:
        now = self._clock.now()
        for window in windows:
            row = {
                "account": account.id,
                "model": window.model,
                "name": window.name,
                "used": window.used,
                "at": now,
            }
            self._db.insert("plan_windows", {**row, "resets_at": window.resets_at}, replace=True)
            if not window.model or (window.resets_at or 0) > now + _BRIEF_WINDOW:
                self._db.insert("plan_readings", {**row, "minute": int(now // 60)}, replace=True)
                self._db.run("DELETE FROM plan_readings WHERE at < ?", now - PACE_SECONDS)
