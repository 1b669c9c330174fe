"""What the user lets each agent spend, and on which models."""

from collections.abc import Callable

from pydantic import Field

from lookout.store.database import Database
from lookout.store.events import Events
from lookout.system.shapes import Shape


class Limits(Shape):
    turn_tokens: int | None = Field(None, ge=1, le=10**15)
    turn_dollars: float | None = Field(None, gt=0, le=10**9)
    day_tokens: int | None = Field(
        None, ge=1, le=10**15, description="A day is the user's, by their time zone."
    )
    day_dollars: float | None = Field(None, gt=0, le=10**9)
    hour_turns: int | None = Field(
        None, ge=1, le=10**6, description="Turns that it starts by itself in any hour."
    )


class Allowance(Limits):
    agent: str
    fallbacks: list[str] = Field(default_factory=list)
    allowed_models: list[str] | None = Field(None, description="Null allows any model.")

    @property
    def caps_dollars(self) -> bool:
        return bool(self.turn_dollars or self.day_dollars)

    @property
    def caps_spending(self) -> bool:
        return self.caps_dollars or bool(self.turn_tokens or self.day_tokens)


class Allowances:
    def __init__(self, db: Database, events: Events) -> None:
        self._db = db
        self._events = events
        self.elsewhere: Callable[[str], Allowance | None] = lambda _: None
        """For an agent of another machine, whose chats run here."""

    def of(self, agent: str) -> Allowance:
        row = self._db.one("SELECT * FROM allowances WHERE agent = ?", agent)
        return Allowance(**row) if row else self.elsewhere(agent) or Allowance(agent=agent)

    def agents(self) -> list[str]:
        return [row[0] for row in self._db.all("SELECT agent FROM allowances")]

    def change(self, agent: str, **changes: object) -> None:
        self._db.insert("allowances", dict(self.of(agent)) | changes, replace=True)
        self._events.changed("limits", agent)
