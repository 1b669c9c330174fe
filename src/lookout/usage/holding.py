"""Keeps an agent from starting turns by itself past its daily or hourly limit, and lets them go in time."""

from collections.abc import Callable

from lookout.agents.roster import Roster
from lookout.chats.directory import Chats
from lookout.chats.inbox import Envelope, Inbox
from lookout.chats.records import Chat, Problem, Turn
from lookout.chats.seams import Hold
from lookout.chats.turns import Turns
from lookout.notifications.record import Notifications
from lookout.store.database import Database
from lookout.store.settings import Settings
from lookout.store.timers import Timers
from lookout.store.zone import next_midnight, user_zone
from lookout.system.clock import Clock
from lookout.system.shapes import Json
from lookout.usage.allowances import Allowances
from lookout.usage.ledger import Ledger
from lookout.usage.words import dollars_in_words, moment_in_words

DAY_LIMIT, HOUR_LIMIT = "day_limit", "hour_limit"
RELEASE = "limits"
HOUR = 3600


def limit_passed(
    tokens: float, dollars: float, most_tokens: int | None, most_dollars: float | None
) -> str | None:
    """The limit that has been reached, in words."""
    if most_tokens and tokens >= most_tokens:
        return f"{most_tokens:,} tokens"
    return dollars_in_words(most_dollars) if most_dollars and dollars >= most_dollars else None


class Holding:
    def __init__(
        self,
        db: Database,
        settings: Settings,
        clock: Clock,
        timers: Timers,
        chats: Chats,
        inbox: Inbox,
        turns: Turns,
        notifications: Notifications,
        roster: Roster,
        allowances: Allowances,
        ledger: Ledger,
    ) -> None:
        self._db = db
        self._settings = settings
        self._clock = clock
        self._timers = timers
        self._chats = chats
        self._inbox = inbox
        self._turns = turns
        self._notifications = notifications
        self._roster = roster
        self._allowances = allowances
        self._ledger = ledger
        self.on_started: list[Callable[[str, float], None]] = []
        """Given an agent, and when it started a turn by itself."""
        timers.on(RELEASE, self.release)

    def reached(self, agent: str) -> Problem | None:
        """Why a turn that this agent started by itself now would be held, with `resets_at`; or None."""
        return self.day_reached(agent) or self._hour_reached(agent)

    def day_reached(self, agent: str) -> Problem | None:
        allowance = self._allowances.of(agent)
        if not (allowance.day_tokens or allowance.day_dollars):
            return None
        spent = self._ledger.spent_today(agent)
        limit = limit_passed(spent.tokens, spent.known_dollars, allowance.day_tokens, allowance.day_dollars)
        if limit is None:
            return None
        return Problem(
            code=DAY_LIMIT,
            message=f"{self._roster.get_anywhere(agent).name} reached its limit of {limit} a day.",
            next="Nothing that it starts by itself runs until midnight. Your own messages still run.",
            resets_at=next_midnight(self._clock.now(), self._ledger.zone_of(agent)),
        )

    def turns_this_hour(self, agent: str) -> list[float]:
        """When it started each, latest first."""
        sql = "SELECT at FROM own_starts WHERE agent = ? AND at > ? ORDER BY at DESC"
        since = self._clock.now() - HOUR
        here = [row[0] for row in self._db.all(sql, agent, since)]
        # Those from before a move are in both.
        far = {at for at in self._ledger.elsewhere.starts(agent) if at > since} - set(here)
        return sorted([*here, *far], reverse=True)

    def admit(self, chat: Chat, envelope: Envelope) -> Hold | None:
        """Within a turn, and in a subagent, it is each request that meets the limit."""
        payer = _self_starter(chat, envelope)
        problem = self.reached(payer) if payer else None
        if payer is None or problem is None or self._chats.open_turn(chat.chat):
            return None
        self.announce(payer, problem)
        return Hold("held")

    def started(self, chat: Chat, turn: Turn) -> None:
        if payer := _self_starter(chat, turn):
            self._db.run("DELETE FROM own_starts WHERE agent = ? AND at <= ?", payer, turn.started - HOUR)
            self._db.insert("own_starts", {"agent": payer, "at": turn.started})
            for listener in self.on_started:
                listener(payer, turn.started)

    def describe(self, chat: Chat) -> Json:
        """Why an idle chat's messages wait."""
        if chat.state != "held" or ((turn := self._chats.turn(chat.chat)) and turn.state == "held"):
            return {}
        payers = (_self_starter(chat, each) for each in self._inbox.waiting(chat.chat) if each.wakes)
        problem = next(filter(None, (payer and self.reached(payer) for payer in payers)), None)
        return {"error": problem, "until": problem.resets_at} if problem else {}

    def announce(self, agent: str, problem: Problem) -> None:
        """Set the timer that ends a hold, and tell the user: once a day for each limit."""
        assert problem.resets_at
        if self._timers.due(RELEASE, agent) != problem.resets_at:
            self._timers.set(RELEASE, agent, problem.resets_at, agent=agent)
        if not (own := self._roster.find(agent)):
            return  # Its own machine says so, when it hears what was spent.
        chat = self._chats.get(own.chat)
        key = f"limit {agent} {self._ledger.today()} {problem.message}"
        self._notifications.record(chat, problem.message.removesuffix("."), problem.next, key=key)

    def release(self, agent: str) -> None:
        """Let go whatever the agent's limits now allow: first the turns that the day's limit cut short."""
        if problem := self.day_reached(agent):
            self.announce(agent, problem)
        else:
            for chat in self._chats.where(
                "state = 'held' AND parent IS NULL AND NOT archived ORDER BY updated"
            ):
                turn = self._chats.turn(chat.chat)
                cut_short = turn and turn.problem and turn.problem.code == DAY_LIMIT
                if turn and cut_short and _payer(chat, turn) == agent:
                    self._turns.reopen(turn)
        for id in self._inbox.chats_with_mail():
            self._turns.advance(id)
            self._chats.changed(id)

    def _hour_reached(self, agent: str) -> Problem | None:
        most = self._allowances.of(agent).hour_turns
        if not most or len(starts := self.turns_this_hour(agent)) < most:
            return None
        opens = starts[most - 1] + HOUR
        when = moment_in_words(opens, self._clock.now(), user_zone(self._settings))
        return Problem(
            code=HOUR_LIMIT,
            message=f"{self._roster.get_anywhere(agent).name} reached its limit of {most:,} turn{'s' * (most > 1)} an hour.",
            next=f"Its next turn can start {when}. Your own messages still run.",
            resets_at=opens,
        )


def _payer(chat: Chat, work: Envelope | Turn) -> str | None:
    return chat.agent or chat.payer or work.cause.payer


def _self_starter(chat: Chat, work: Envelope | Turn) -> str | None:
    return None if work.sender.is_person or chat.parent else _payer(chat, work)
