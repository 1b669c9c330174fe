"""Holds each request to its payer's limits for the turn and for the day.

A request's cost is known only afterwards, so each one in flight claims the most that it could come to. Another
goes only while what is spent and what is claimed stay under the limit, and otherwise waits for those claims to
settle. However many chats run, only the last request can pass the limit.
"""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from math import inf

from lookout.agents.roster import Roster
from lookout.chats.directory import Chats
from lookout.chats.entries import MessageEntry
from lookout.chats.log import Log
from lookout.chats.records import Chat, Halt, Problem, Turn
from lookout.chats.seams import Passage
from lookout.chats.tuning import Retune
from lookout.models.messages import Usage
from lookout.models.model import OWN_LOOP
from lookout.models.registry import Models
from lookout.notifications.record import Notifications
from lookout.store.database import Database
from lookout.system.shapes import Json, Shape
from lookout.usage.allowances import Allowance, Allowances
from lookout.usage.holding import DAY_LIMIT, Holding, limit_passed
from lookout.usage.ledger import Charge, Ledger, payer_of
from lookout.usage.policy import lineage

TURN_LIMIT = "turn_limit"
_LONGEST_REPLY = 64_000


def cannot_hold(model: str) -> str:
    return (
        f"The price of {model} is unknown, so a dollar limit can't hold on it. Give it a price, or set a limit in "
        "tokens."
    )


class Meter(Shape):
    """What a turn has spent, with its subagents."""

    chat: str
    turn: int
    tokens: int = 0
    dollars: float = 0
    continued: bool = False
    """The user chose Continue once, which makes the turn theirs."""


@dataclass(eq=False)
class Claim:
    payer: str
    root: str
    tokens: float
    dollars: float
    settled: asyncio.Event = field(default_factory=asyncio.Event)


class Spending:
    def __init__(
        self,
        db: Database,
        models: Models,
        chats: Chats,
        log: Log,
        notifications: Notifications,
        roster: Roster,
        allowances: Allowances,
        ledger: Ledger,
        holding: Holding,
    ) -> None:
        self._db = db
        self._models = models
        self._chats = chats
        self._log = log
        self._notifications = notifications
        self._roster = roster
        self._allowances = allowances
        self._ledger = ledger
        self._holding = holding
        self._claims: list[Claim] = []
        self._dearest: dict[str, tuple[float, float]] = {}
        """The most tokens and dollars that one request of each agent has come to."""

    @asynccontextmanager
    async def gate(self, passage: Passage) -> AsyncIterator[None]:
        payer = payer_of(passage)
        if payer is None or not self._allowances.of(payer).caps_spending:
            yield
            return
        details = await self._models.details(passage.model)
        prices = details.prices
        root = lineage(self._chats, passage.chat)[-1].chat
        while ahead := self._in_the_way(passage, self._allowances.of(payer), root):
            await ahead.settled.wait()
        if details.runtime != OWN_LOOP and passage.purpose == "step":
            # Its one request is a whole turn. A claim would hold up the very subagents that it waits for.
            yield
            return
        # Our count of a prompt is rough. Until one request has been measured, each goes alone.
        most = Usage(cache_write=2 * passage.tokens, output=_LONGEST_REPLY)
        tokens, dollars = self._dearest.get(payer, (inf, inf))
        claim = Claim(payer, root, max(tokens, most.tokens), max(dollars, prices.of(most) if prices else 0))
        self._claims.append(claim)
        try:
            yield
        finally:
            self._claims.remove(claim)
            claim.settled.set()

    def would_pass(self, passage: Passage, usage: Usage) -> bool:
        """Whether `gate` would turn the next request down, once this much more is charged."""
        payer = payer_of(passage)
        if payer is None or not (limits := self._allowances.of(payer)).caps_spending:
            return False
        meter, today, dollars = self._meter(passage.chat), self._ledger.spent_today(payer), usage.dollars or 0
        turn = (meter.tokens + usage.tokens, meter.dollars + dollars, limits.turn_tokens, limits.turn_dollars)
        day = (
            today.tokens + usage.tokens,
            today.known_dollars + dollars,
            limits.day_tokens,
            limits.day_dollars,
        )
        return bool(limit_passed(*turn) or (limit_passed(*day) and not self._is_yours(passage, meter)))

    def charged(self, passage: Passage, charge: Charge) -> None:
        payer, usage = charge.payer, charge.usage
        if payer is None or (agent := self._roster.find_anywhere(payer)) is None:
            return
        tokens, dollars = self._dearest.get(payer, (0, 0))
        self._dearest[payer] = (max(tokens, usage.tokens), max(dollars, usage.dollars or 0))
        if _within_turn(passage) and self._chats.find(passage.chat.chat):
            meter = self._meter(passage.chat)
            meter.tokens += usage.tokens
            meter.dollars = round(meter.dollars + (usage.dollars or 0), 9)
            self._db.insert("turn_meters", dict(meter), replace=True)
        if problem := self._holding.day_reached(payer):
            self._holding.announce(payer, problem)
        shown = self._chats.find(agent.chat) or self._chats.find(passage.chat.chat)
        if shown and usage.dollars is None and self._allowances.of(payer).caps_dollars:
            self._notifications.record(
                shown,
                f"{agent.name}'s dollar limit can't hold",
                cannot_hold(passage.model),
                key=f"unpriced {payer} {passage.model}",
            )

    def settled(self, chat: Chat, turn: Turn) -> None:
        """The user's own turn notifies however it ends."""
        if (
            turn.problem
            and turn.problem.code == TURN_LIMIT
            and not chat.parent
            and turn.sender.kind != "user"
        ):
            title = turn.problem.message.removesuffix(".")
            key = f"limit {chat.chat} {self._ledger.today()} {title}"
            self._notifications.record(chat, title, turn.problem.next, key=key)

    async def retuning(self, retune: Retune) -> Callable[[], Json]:
        """Continue once is a person's retry of a turn that a limit stopped."""
        turn = self._chats.turn(retune.chat.chat)
        limited = turn and turn.problem and turn.problem.code in (TURN_LIMIT, DAY_LIMIT)

        def commit() -> Json:
            if retune.retry and limited and not retune.caller.is_model:
                meter = self._meter(retune.chat)
                fresh = Meter(chat=meter.chat, turn=meter.turn, continued=True)
                self._db.insert("turn_meters", dict(fresh), replace=True)
            return {}

        return commit

    def _in_the_way(self, passage: Passage, allowance: Allowance, root: str) -> Claim | None:
        """A claim that must settle before this request can be judged. Raises `Halt` past a limit."""
        claims = [claim for claim in self._claims if claim.payer == allowance.agent]
        meter = self._meter(passage.chat)
        if _within_turn(passage):
            limits = (allowance.turn_tokens, allowance.turn_dollars)
            if limit := limit_passed(meter.tokens, meter.dollars, *limits):
                raise Halt("held", self._past_turn_limit(allowance.agent, limit))
            own = [claim for claim in claims if claim.root == root]
            if _could_pass(own, meter.tokens, meter.dollars, *limits):
                return own[0]
        if not (allowance.day_tokens or allowance.day_dollars) or self._is_yours(passage, meter):
            return None
        if problem := self._holding.day_reached(allowance.agent):
            with self._db.transaction():
                self._holding.announce(allowance.agent, problem)
            raise Halt("held", problem.model_copy(update={"turn_only": True}))
        spent = self._ledger.spent_today(allowance.agent)
        close = _could_pass(
            claims, spent.tokens, spent.known_dollars, allowance.day_tokens, allowance.day_dollars
        )
        return claims[0] if close else None

    def _is_yours(self, passage: Passage, meter: Meter) -> bool:
        """A person began this turn, continued it, or had the last word in it."""
        turn = passage.turn
        if turn is None:
            return False
        if turn.sender.is_person or (meter.continued and _within_turn(passage)):
            return True
        last = self._log.last(turn.chat, MessageEntry)
        return bool(last and last.turn == turn.number and last.sender.is_person)

    def _meter(self, chat: Chat) -> Meter:
        root = lineage(self._chats, chat)[-1]
        row = self._db.one("SELECT * FROM turn_meters WHERE chat = ? AND turn = ?", root.chat, root.turn)
        return Meter(**row) if row else Meter(chat=root.chat, turn=root.turn)

    def _past_turn_limit(self, agent: str, limit: str) -> Problem:
        return Problem(
            code=TURN_LIMIT,
            message=f"{self._roster.get_anywhere(agent).name} reached its limit of {limit} a turn.",
            next="Continue once, which retries the turn with a fresh limit, or raise the limit.",
            turn_only=True,
        )


def _within_turn(passage: Passage) -> bool:
    return passage.turn is not None and passage.turn.ended is None


def _could_pass(
    claims: list[Claim], tokens: float, dollars: float, most_tokens: int | None, most_dollars: float | None
) -> bool:
    tokens += sum(claim.tokens for claim in claims)
    dollars += sum(claim.dollars for claim in claims)
    return bool(claims and limit_passed(tokens, dollars, most_tokens, most_dollars))
