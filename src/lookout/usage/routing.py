"""Finds each request an open account, on the first model of its chat's list that has one."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass

from lookout.chats.directory import Chats
from lookout.chats.records import Chat, Halt, Problem, Turn
from lookout.chats.retries import closes_plan
from lookout.chats.seams import Again, Passage
from lookout.chats.tuning import carry_effort
from lookout.models.accounts import Account
from lookout.models.messages import Reply
from lookout.models.model import ModelFailure
from lookout.models.registry import Models
from lookout.store.database import Database, Row
from lookout.system.clock import Clock
from lookout.system.shapes import Json
from lookout.usage.plans import Plans
from lookout.usage.policy import Policies, Policy

WARM_SECONDS = 1800
"""The longest that a provider keeps a prompt's cache unasked."""
VERDICT_SECONDS = 10
"""A refusal comes at once, so a probe that has lasted this long is being answered."""


@dataclass(frozen=True)
class Way:
    model: str
    account: Account


class Routing:
    def __init__(
        self, db: Database, clock: Clock, models: Models, chats: Chats, plans: Plans, policies: Policies
    ) -> None:
        self._db = db
        self._clock = clock
        self._models = models
        self._chats = chats
        self._plans = plans
        self._policies = policies
        self._probes: dict[tuple[str, str], asyncio.Event] = {}
        self.on_reopened: list[Callable[[], None]] = []

    def first_open(self, policy: Policy) -> str | None:
        """A model whose provider is gone counts as open only if it is the chat's own, which then says so."""
        for model in policy.models:
            accounts = self._accounts(policy, model)
            if any(self._plans.is_open(account, model) for account in accounts):
                return model
            if not accounts and model == policy.models[0]:
                return model
        return None

    def _accounts(self, policy: Policy, model: str) -> list[Account]:
        return [account for account in self._plans.accounts(model) if not policy.barred(model, account)]

    def halt(self, policy: Policy) -> Halt:
        """What becomes of a turn when nothing on its list is open."""
        closures = [
            (closure, model)
            for model in policy.models
            for account in self._accounts(policy, model)
            if (closure := self._plans.closure(account, model))
        ]
        own = [closure for closure, model in closures if model == policy.models[0]]
        told = min(own or [closure for closure, _ in closures], key=lambda closure: closure.opens_at)
        problem = told.problem.model_copy(update={"model": policy.models[0]})
        if not policy.waits:
            return Halt("quota", problem)
        return Halt("parked", problem, until=min(closure.opens_at for closure, _ in closures))

    @asynccontextmanager
    async def gate(self, passage: Passage) -> AsyncIterator[None]:
        way, probe = await self._wait_for_way(passage)
        sent = self._clock.now()
        try:
            await self._take(passage, way)
            yield
        except ModelFailure as failure:
            closes = closes_plan(failure, passage.turn.failures if passage.turn else 0)
            with self._db.transaction():
                self._plans.refused(way.account, way.model, failure, closes=closes)
            if not closes:
                raise
            passage.refused_by.add((way.account.id, way.model))
            raise Again from failure
        else:
            if self._plans.closure(way.account, way.model):
                self._reopen(way, sent)
        finally:
            if probe:
                self._probes.pop(probe).set()

    def answered(self, passage: Passage, reply: Reply) -> None:
        """Notes, to the minute, that the chat's cache is warm."""
        chat, now = passage.chat.chat, self._clock.now()
        if passage.purpose == "step" and (route := self._route_of(chat)) and abs(now - route["at"]) > 60:
            self._db.update("routes", {"chat": chat}, {"at": now})

    def waiting(self, chat: Chat, turn: Turn) -> None:
        """A parked turn starts again from the top of its list."""
        if turn.state == "parked":
            self.forget_model(chat)

    def forget_model(self, chat: Chat) -> None:
        self._db.update("routes", {"chat": chat.chat}, {"turn": 0})

    def describe(self, chat: Chat) -> Json:
        return {"running_on": self._fallback_of(chat)}

    def _reopen(self, way: Way, sent: float) -> None:
        with self._db.transaction():
            if self._plans.proved_open(way.account, way.model, sent):
                for listener in self.on_reopened:
                    listener()

    async def _wait_for_way(self, passage: Passage) -> tuple[Way, tuple[str, str] | None]:
        """Of all the requests that wait on one closure, one goes first and the rest hear from it."""
        patient = True
        while True:
            way = self._way(passage)
            closure = self._plans.closure(way.account, way.model)
            if closure is None or not patient:
                return way, None
            probe = (closure.account, closure.model)
            if probe not in self._probes:
                self._probes[probe] = asyncio.Event()
                return way, probe
            patient = False
            with suppress(TimeoutError):
                patient = await asyncio.wait_for(self._probes[probe].wait(), VERDICT_SECONDS)

    def _way(self, passage: Passage) -> Way:
        chat = self._chats.find(passage.chat.chat) or passage.chat
        chat.model = passage.chat.model  # A new one counts from the next step.
        if refusal := self._policies.refusal(chat, chat.model or ""):
            raise Halt("failed", Problem.of(refusal))
        self._models.check(chat.model or "")
        policy = self._policies.of(chat)
        of_turn = passage.turn is not None
        # A turn that would only stop loses nothing by asking again, when no reset was named.
        asks_anyway = not policy.waits and of_turn
        if of_turn:
            first = [model for model in policy.models if model == self._fallback_of(chat)]
        else:  # A job apart from any turn names the helper model, where that is allowed.
            first = [] if self._policies.refusal(chat, passage.model) else [passage.model]
        for model in [*first, *policy.models]:
            accounts = self._accounts(policy, model)
            ready = [account for account in accounts if self._plans.is_open(account, model)]
            if not ready and asks_anyway:
                untried = [account for account in accounts if (account.id, model) not in passage.refused_by]
                ready = [account for account in untried if not self._has_reset(account, model)]
            if ready:
                return Way(model, self._best(chat, ready))
        raise self.halt(policy)

    def _has_reset(self, account: Account, model: str) -> bool:
        closure = self._plans.closure(account, model)
        return bool(closure and closure.problem.resets_at)

    def _best(self, chat: Chat, accounts: list[Account]) -> Account:
        """The one that holds the chat's cache; else the plan with the most left, before any that bills per token."""
        if len(accounts) == 1:
            return accounts[0]
        sql = "SELECT account FROM routes WHERE chat = ? AND at > ?"
        warm = self._db.value(sql, chat.chat, self._clock.now() - WARM_SECONDS)
        return max(accounts, key=lambda account: (account.id == warm, self._plans.left(account) or 0))

    def _route_of(self, chat: str) -> Row | None:
        return self._db.kept.one("SELECT * FROM routes WHERE chat = ?", chat)

    def _fallback_of(self, chat: Chat) -> str | None:
        """A turn that fell back stays there; the next one starts on the chat's own model again."""
        route = self._route_of(chat.chat)
        fell_back = route and route["turn"] == chat.turn and route["own"] == chat.model != route["model"]
        return route["model"] if route and fell_back else None

    async def _take(self, passage: Passage, way: Way) -> None:
        chat, own = passage.chat, passage.chat.model or ""
        passage.model, passage.account = way.model, way.account.id
        if passage.purpose != "step":
            return
        passage.effort = chat.effort
        if way.model != own and chat.effort:
            old, new = [(await self._models.open(model)).info.efforts for model in (own, way.model)]
            passage.effort = carry_effort(chat.effort, old, new)
        route = {"turn": chat.turn, "own": own, "model": way.model, "account": way.account.id}
        known = self._route_of(chat.chat)
        if known is None or any(known[name] != value for name, value in route.items()):
            self._db.insert("routes", {"chat": chat.chat, **route, "at": self._clock.now()}, replace=True)
            self._chats.changed(chat.chat)
