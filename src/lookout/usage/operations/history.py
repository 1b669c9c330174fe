"""This machine's usage, from the ledger."""

from datetime import timedelta

from pydantic import Field

from lookout.agents.roster import Roster
from lookout.operations.caller import ANYONE, Caller
from lookout.operations.definition import Input, operation
from lookout.projects.projects import Projects
from lookout.store.database import Row
from lookout.store.settings import Settings
from lookout.store.zone import user_zone
from lookout.system.shapes import Shape
from lookout.usage.ledger import Grouping, Ledger, Totals, totals_in


class AskUsage(Input):
    by: Grouping | None = Field(None, description="Also give the totals of each agent, account and so on.")
    days: int = Field(7, ge=1, le=1000, description="Local days, today included.")


class UsageGroup(Totals):
    id: str | None = Field(description="Null for what belongs to no agent, or to no project.")
    name: str
    week_percent: dict[str, float] | None = Field(
        description="By agent or account: about how much of each account's week went here."
    )


class DayShare(Shape):
    id: str | None
    tokens: int
    known_dollars: float


class UsageDay(Totals):
    day: str
    groups: list[DayShare]


class LocalUsage(Shape):
    zone: str
    first_day: str
    last_day: str
    total: Totals
    groups: list[UsageGroup] = Field(description="Largest first.")
    days: list[UsageDay] = Field(description="Oldest first. A day with no request is left out.")


class HistoryOperations:
    def __init__(self, settings: Settings, projects: Projects, roster: Roster, ledger: Ledger) -> None:
        self._settings = settings
        self._projects = projects
        self._roster = roster
        self._ledger = ledger

    @operation(ANYONE, reads=True)
    def usage_local(self, caller: Caller, given: AskUsage) -> LocalUsage:
        """This machine's tokens, turns and dollars over the last days, in all and for each day or group."""
        today, shares = self._ledger.today(), dict[str, list[DayShare]]()
        for row in self._ledger.sums(given.days, "day", given.by) if given.by else ():
            shares.setdefault(row["day"], []).append(DayShare(id=row[1] or None, **totals_in(row)))
        return LocalUsage(
            zone=user_zone(self._settings).key,
            first_day=(today - timedelta(days=given.days - 1)).isoformat(),
            last_day=today.isoformat(),
            total=Totals(**totals_in(self._ledger.sums(given.days)[0])),
            groups=self._groups(given.by, given.days) if given.by else [],
            days=[
                UsageDay(day=row["day"], groups=shares.get(row["day"], []), **totals_in(row))
                for row in self._ledger.sums(given.days, "day")
            ],
        )

    def _groups(self, by: Grouping, days: int) -> list[UsageGroup]:
        weeks: dict[str, dict[str, float]] = {}
        for row in self._ledger.sums(days, by, "account") if by in ("agent", "account") else ():
            if row["week_points"] is not None:
                weeks.setdefault(row[0], {})[row[1]] = round(row["week_points"], 2)
        groups = [
            UsageGroup(
                id=row[0] or None, name=self._name(by, row), week_percent=weeks.get(row[0]), **totals_in(row)
            )
            for row in self._ledger.sums(days, by)
        ]
        return sorted(groups, key=lambda group: (-group.tokens, group.name))

    def _name(self, by: Grouping, row: Row) -> str:
        if by not in ("agent", "project"):
            return str(row[0])
        if not row[0]:
            return f"No {by}"
        found = self._roster.find(row[0]) if by == "agent" else self._projects.find(row[0])
        return found.name if found else f"{row[f'{by}_name'] or f'An earlier {by}'} (deleted)"
