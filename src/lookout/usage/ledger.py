"""Daily totals of what was spent. A request is entered in the transaction that stores its reply, so a crash can
neither lose it nor count it twice."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Literal
from zoneinfo import ZoneInfo

from pydantic import Field

from lookout.agents.roster import Roster
from lookout.chats.context import CHARACTERS_PER_TOKEN
from lookout.chats.directory import Chats
from lookout.chats.seams import Passage
from lookout.models.accounts import Account
from lookout.models.messages import Call, Reply, Usage
from lookout.projects.projects import Projects
from lookout.store.database import Database, Row
from lookout.store.settings import Settings
from lookout.store.zone import day_of, user_zone
from lookout.system.clock import Clock
from lookout.system.shapes import Json, Shape
from lookout.usage.policy import lineage

Grouping = Literal["agent", "account", "project", "model", "provider"]
_KEY = ("day", "agent", "project", "account", "model")
_COUNTS = (
    *("input", "cache_read", "cache_write", "output", "requests", "turns", "compactions", "task_runs"),
    *("known_dollars", "unpriced_tokens"),
)
_SUMS = ", ".join(f"coalesce(sum({name}), 0) AS {name}" for name in _COUNTS)


class Totals(Shape):
    input: int
    cache_read: int
    cache_write: int
    output: int
    tokens: int = Field(description="The sum of those four.")
    requests: int
    turns: int
    compactions: int
    task_runs: int = Field(description="Turns of subagents, which `turns` leaves out.")
    dollars: float | None = Field(description="What was billed per token. Null if any price is unknown.")
    known_dollars: float = Field(description="The part whose price is known.")
    unpriced_tokens: int = Field(description="The tokens whose price is not.")


def totals_in(row: Row | Json) -> Json:
    counts = {name: row[name] for name in _COUNTS} | {"known_dollars": round(row["known_dollars"], 9)}
    dollars = None if row["unpriced_tokens"] else counts["known_dollars"]
    return counts | {"tokens": sum(row[name] for name in _COUNTS[:4]), "dollars": dollars}


@dataclass(frozen=True)
class Charge:
    payer: str | None
    account: Account
    usage: Usage
    """Its dollars are zero on a plan, and None at an unknown price."""
    week_points: float | None


def payer_of(passage: Passage) -> str | None:
    """The chat's own agent comes first, since it may have been handed over after its turn began."""
    return passage.chat.agent or passage.chat.payer or passage.cause.payer


def usage_of(passage: Passage, reply: Reply) -> Usage:
    """A server that counts nothing must not be a way round a limit, so it gets our own rough count."""
    if reply.usage.tokens:
        return reply.usage
    said = sum(len(part.arguments if isinstance(part, Call) else part.text) for part in reply.parts)
    return Usage(input=passage.tokens, output=said // CHARACTERS_PER_TOKEN + 1, dollars=reply.usage.dollars)


class SpentElsewhere:
    """What limits need of the other machines. Empty on one that stands alone."""

    def today(self, agent: str, here: Json) -> Json:
        """The day's counts on every machine, given this one's."""
        return here

    def starts(self, agent: str) -> list[float]:
        """When it lately started turns by itself there."""
        return []

    def zone(self, agent: str) -> ZoneInfo | None:
        """For an agent of another machine: the zone of its day."""
        return None


class Ledger:
    def __init__(
        self, db: Database, settings: Settings, clock: Clock, chats: Chats, projects: Projects, roster: Roster
    ) -> None:
        self._db = db
        self._settings = settings
        self._clock = clock
        self._chats = chats
        self._projects = projects
        self._roster = roster
        self.elsewhere = SpentElsewhere()
        self.on_entered: list[Callable[[str, Json], None]] = []
        """Given an agent, and the counts that were just added for it."""

    def zone_of(self, agent: str) -> ZoneInfo:
        return self.elsewhere.zone(agent) or user_zone(self._settings)

    def today(self) -> date:
        return day_of(self._clock.now(), user_zone(self._settings))

    def enter(self, passage: Passage, charge: Charge) -> None:
        chat, usage = passage.chat, charge.usage
        agent = self._roster.find_anywhere(charge.payer) if charge.payer else None
        in_project = next(filter(None, (each.project for each in lineage(self._chats, chat))), None)
        project = self._projects.find(in_project) if in_project else None
        first = self._is_first_of_turn(passage)
        row = {
            "day": self.today().isoformat(),
            "agent": charge.payer or "",
            "project": in_project or "",
            "account": charge.account.name,
            "model": passage.model,
            "provider": charge.account.provider,
            "agent_name": agent.name if agent else "",
            "project_name": project.name if project else "",
            **usage.model_dump(by_alias=False, exclude={"dollars"}),
            "requests": 1,
            "turns": first and not chat.parent,
            "compactions": passage.purpose == "summary",
            "task_runs": first and bool(chat.parent),
            "known_dollars": usage.dollars or 0,
            "unpriced_tokens": usage.tokens if usage.dollars is None else 0,
            "week_points": charge.week_points,
        }
        added = ", ".join(f"{name} = {name} + excluded.{name}" for name in _COUNTS)
        self._db.run(
            f"INSERT INTO ledger ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})"
            f" ON CONFLICT ({', '.join(_KEY)}) DO UPDATE SET {added},"
            " week_points = coalesce(week_points + excluded.week_points, week_points, excluded.week_points)",
            *row.values(),
        )
        for listener in self.on_entered if charge.payer else ():
            listener(row["agent"], {name: row[name] for name in _COUNTS})

    def spent_today(self, agent: str) -> Totals:
        return Totals(**totals_in(self.elsewhere.today(agent, self.counts_today(agent))))

    def counts_today(self, agent: str) -> Json:
        """On this machine."""
        sql = f"SELECT {_SUMS} FROM ledger WHERE day = ? AND agent = ?"
        return dict(self._db.all(sql, self.today().isoformat(), agent)[0])

    def unpriced_today(self, agent: str) -> list[str]:
        sql = "SELECT DISTINCT model FROM ledger WHERE day = ? AND agent = ? AND unpriced_tokens"
        return [row[0] for row in self._db.all(sql, self.today().isoformat(), agent)]

    def sums(self, days: int, *columns: Grouping | Literal["day"]) -> list[Row]:
        """The last `days` days' totals for each value of `columns`, with the names as they last were."""
        first = (self.today() - timedelta(days=days - 1)).isoformat()
        # With one max() in a query, SQLite takes the bare columns from the row that holds it.
        chosen = ", ".join([*columns, "agent_name", "project_name", "max(day)", _SUMS])
        grouped = f" GROUP BY {', '.join(columns)}" if columns else ""
        return self._db.all(
            f"SELECT {chosen}, sum(week_points) AS week_points FROM ledger WHERE day >= ?{grouped}", first
        )

    def _is_first_of_turn(self, passage: Passage) -> bool:
        if passage.purpose != "step" or passage.turn is None:
            return False
        mark = {"chat": passage.turn.chat, "turn": passage.turn.number}
        if self._db.kept.one("SELECT 1 FROM counted_turns WHERE chat = ? AND turn = ?", *mark.values()):
            return False
        self._db.insert("counted_turns", mark, replace=True)
        return True
