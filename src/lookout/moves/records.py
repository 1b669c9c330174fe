"""What this machine knows of agents that come and go."""

from pathlib import Path
from typing import Literal

from pydantic import Field

from lookout.chats.records import Problem
from lookout.store.database import Database
from lookout.store.events import Events
from lookout.system.shapes import Shape

Going = Literal["finishing", "sending", "offered", "cancelling", "landing", "retiring"]
"""`retiring`: another machine has imported it, and what is here is becoming a read-only copy."""
Phase = Going | Literal["landed", "cancelled", "failed"]
_OVER = ("landed", "cancelled", "failed")


class Departure(Shape):
    agent: str
    move: str
    target: str
    target_name: str
    phase: Phase
    commands: list[str] = Field(default_factory=list)
    problem: Problem | None = None
    stored: bool = False

    @property
    def is_over(self) -> bool:
        return self.phase in _OVER


class Arrival(Shape):
    agent: str
    move: str
    source: str | None


class Moves:
    def __init__(self, db: Database, events: Events, home: Path) -> None:
        self._db = db
        self._events = events
        self._percents: dict[str, int] = {}
        self.scratch = home / "moves"
        """Holds what is being unpacked or deleted. It is on the same disk as the agents' folders."""
        self.any = bool(
            db.one("SELECT 1 FROM departures UNION ALL SELECT 1 FROM tenures WHERE runs_on NOT NULL LIMIT 1")
        )
        """While this is False, no agent needs looking up."""

    def latest(self, agent: str) -> Departure | None:
        found = self.where("agent = ?", agent) if self.any else []
        return found[0] if found else None

    def going(self, agent: str) -> Departure | None:
        found = self.latest(agent)
        return found if found and not found.is_over else None

    def all_going(self) -> list[Departure]:
        return self.where(f"phase NOT IN {_OVER}")

    def unfinished(self) -> list[str]:
        """The agents for which something is left to do, if only to delete what the plane holds."""
        sql = f"SELECT agent FROM arrivals UNION SELECT agent FROM departures WHERE stored OR phase NOT IN {_OVER}"
        return [row[0] for row in self._db.all(sql)]

    def where(self, condition: str, *values: object) -> list[Departure]:
        return [
            Departure(**row) for row in self._db.all(f"SELECT * FROM departures WHERE {condition}", *values)
        ]

    def begin(self, departure: Departure) -> None:
        self.any = True
        self._percents.pop(departure.agent, None)
        self._db.insert("departures", dict(departure), replace=True)
        self._events.changed("agent", departure.agent)

    def change(self, departure: Departure, **changes: object) -> Departure:
        self._db.update("departures", {"agent": departure.agent, "move": departure.move}, changes)
        self._events.changed("agent", departure.agent)
        return departure.model_copy(update=changes)

    def percent(self, agent: str) -> int:
        return self._percents.get(agent, 0)

    def progressed(self, agent: str, percent: int) -> None:
        if percent > self.percent(agent):
            self._percents[agent] = percent
            self._events.changed("agent", agent)

    def arrival(self, agent: str) -> Arrival | None:
        return next((each for each in self.arrivals() if each.agent == agent), None)

    def arrivals(self) -> list[Arrival]:
        return [Arrival(**row) for row in self._db.all("SELECT * FROM arrivals")]

    def expect(self, arrival: Arrival) -> None:
        self._db.insert("arrivals", dict(arrival))

    def forget(self, arrival: Arrival) -> None:
        self._db.run("DELETE FROM arrivals WHERE move = ?", arrival.move)

    def generation(self, agent: str) -> int:
        """How many times it has changed machines."""
        return int(self._db.value("SELECT generation FROM tenures WHERE agent = ?", agent) or 0)

    def hold(self, agent: str, generation: int, runs_on: str | None = None) -> None:
        self._db.insert(
            "tenures", {"agent": agent, "generation": generation, "runs_on": runs_on}, replace=True
        )

    def newcomers(self) -> list[str]:
        return [row[0] for row in self._db.all("SELECT agent FROM tenures WHERE generation")]

    def runs_on(self, agent: str) -> str | None:
        """For a read-only copy, the name of the machine that took the agent."""
        return self._db.value("SELECT runs_on FROM tenures WHERE agent = ?", agent) if self.any else None
