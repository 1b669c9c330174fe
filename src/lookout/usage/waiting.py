"""Turns that wait for a plan. Each has a durable timer; this parks them early, wakes them early, and says so."""

import asyncio
from contextlib import suppress

from lookout.chats.directory import Chats
from lookout.chats.records import Chat, Halt, Turn
from lookout.chats.turns import Turns
from lookout.notifications.record import Notifications
from lookout.store.database import Database
from lookout.store.events import Change, Events
from lookout.store.settings import Settings
from lookout.store.zone import user_zone
from lookout.system.clock import Clock
from lookout.system.shapes import Json
from lookout.usage.plans import Plans
from lookout.usage.policy import Policies
from lookout.usage.routing import Routing
from lookout.usage.words import moment_in_words

LONG_WAIT = 1800
PLAN_CODES = ("spent", "rate_limit")
_TRY_NOW_SECONDS = 5


class Waiting:
    def __init__(
        self,
        db: Database,
        events: Events,
        settings: Settings,
        clock: Clock,
        chats: Chats,
        turns: Turns,
        notifications: Notifications,
        plans: Plans,
        policies: Policies,
        routing: Routing,
    ) -> None:
        self._db = db
        self._events = events
        self._settings = settings
        self._clock = clock
        self._chats = chats
        self._turns = turns
        self._notifications = notifications
        self._plans = plans
        self._policies = policies
        self._routing = routing

    def would_halt(self, chat: Chat) -> Halt | None:
        """What a turn of this chat would meet now: `parked` with its `until`, `quota`, or None if it can run."""
        policy = self._policies.of(chat)
        return self._routing.halt(policy) if chat.model and not self._routing.first_open(policy) else None

    def park_if_closed(self, chat: Chat, turn: Turn) -> bool:
        halt = self.would_halt(chat)
        if halt is None or halt.state != "parked" or halt.problem is None:
            return False
        self._turns.pause(turn, "parked", halt.problem, halt.until)
        return True

    def started(self, chat: Chat, turn: Turn) -> None:
        self.park_if_closed(chat, turn)

    def review(self, chat: Chat) -> None:
        """After a change to a parked chat's models or to their plans: go on now, or wait for the right reset."""
        turn = self._chats.open_turn(chat.chat)
        parked = turn and turn.state == "parked" and turn.problem and turn.problem.code in PLAN_CODES
        if turn and parked and not self.park_if_closed(chat, turn):
            self._turns.resume(chat.chat)

    def review_all(self) -> None:
        with self._db.transaction():
            for chat in self._chats.where("state = 'parked'"):
                self.review(chat)

    async def try_now(self, chat: Chat) -> Json:
        """Where no reset is known, only a request can read the plan again: the turn's own is that request."""
        policy = self._policies.of(chat)
        with self._db.transaction():
            for model in policy.models:
                self._plans.doubt(model, known_resets=False)
            self.review(chat)
        with suppress(TimeoutError):
            async with asyncio.timeout(_TRY_NOW_SECONDS):
                await self._verdict(chat)
        chat = self._chats.get(chat.chat)
        if chat.state == "parked":
            return {"delivered": "waiting", "model": chat.model, "parks": True}
        return {"delivered": "started", "model": self._routing.first_open(policy) or chat.model}

    async def _verdict(self, chat: Chat) -> None:
        """Returns once the turn is parked again, or its way is no longer in doubt."""
        with self._events.subscribe(chat.chat, Change) as changes:
            while (chat := self._chats.get(chat.chat)).state == "running":
                model = self._routing.first_open(self._policies.of(chat))
                if model and not all(
                    self._plans.closure(each, model) for each in self._plans.accounts(model)
                ):
                    return
                await changes.batch()

    def notify(self, chat: Chat, turn: Turn) -> None:
        """Once for each spent plan, however many chats wait on it."""
        problem, now = turn.problem, self._clock.now()
        closure = self._plans.spent(chat.model or "")
        if turn.state != "parked" or problem is None or problem.code not in PLAN_CODES or closure is None:
            return
        if self._works_for_a_teammate(chat, turn):
            return
        spent = (self._plans.spent(model) for model in self._policies.of(chat).models)
        reset = min(
            (each.problem.resets_at for each in spent if each and each.problem.resets_at), default=None
        )
        if reset and reset - now <= LONG_WAIT:
            return
        when = (
            f"It goes on by itself {moment_in_words(reset, now, user_zone(self._settings))}."
            if reset
            else "No reset was named, so Lookout keeps trying."
        )
        self._notifications.record(
            chat,
            f"{chat.title} is waiting for a model",
            f"{problem.message} {when} Pick another model to go on now.",
            key=f"plan {closure.account} {closure.model} {closure.since}",
        )

    def _works_for_a_teammate(self, chat: Chat, turn: Turn) -> bool:
        """Then the agent that asked hears of the wait. Passing an answer on to the user is work for the user."""
        if not chat.agent or chat.parent or turn.sender.kind != "agent":
            return False
        return not self._db.one(
            "SELECT 1 FROM turns WHERE chat = ? AND json_extract(sender, '$.kind') = 'user'"
            " AND json_extract(cause, '$.conversation') = ?",
            chat.chat,
            turn.cause.conversation,
        )
