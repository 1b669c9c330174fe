"""When a provider's plans run out, if use goes on as in the past two hours."""

from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from pydantic import Field

from lookout.system.shapes import Shape, Time

PACE_SECONDS = 7200
SHORTEST_SPAN = 1200
_RESET_DROP = 5
"""Points. Replies arrive out of order, so a smaller fall is not a reset."""


class Reading(NamedTuple):
    at: float
    used: float


class Span(Shape):
    start: Time
    end: Time
    readings: int


class Forecast(Shape):
    window: str = Field(description="The window that runs out first; else the one that burns fastest.")
    rate_per_hour: float = Field(description="Its burn on all accounts, in points of one account's window.")
    empty_at: Time | None = Field(description="When the last account runs out; null if resets come first.")
    reopens_at: Time | None = Field(description="When a reset then opens an account again.")
    span: Span = Field(description="The readings that it was measured over.")


@dataclass(frozen=True)
class Tank:
    """One window of one account."""

    left: float
    resets_at: float | None
    readings: list[Reading]


def burned(readings: list[Reading]) -> float:
    total, level = 0.0, readings[0].used if readings else 0
    for _, reading in pairwise(readings):
        if reading.used < level - _RESET_DROP:
            level = 0
        total += max(reading.used - level, 0)
        level = max(level, reading.used)
    return total


def forecast(window: str, tanks: list[Tank], now: float) -> Forecast | None:
    """Routing moves the load from one account to the next, so their windows drain as one."""
    times = [reading.at for tank in tanks for reading in tank.readings]
    if not times or max(times) - min(times) < SHORTEST_SPAN:
        return None
    rate = sum(burned(tank.readings) for tank in tanks) / (max(times) - min(times))
    empty_at, reopens_at = _drained(tanks, rate, now)
    return Forecast(
        window=window,
        rate_per_hour=round(rate * 3600, 2),
        empty_at=empty_at,
        reopens_at=reopens_at,
        span=Span(start=min(times), end=max(times), readings=len(times)),
    )


def most_pressing(forecasts: list[Forecast]) -> Forecast | None:
    return min(forecasts, key=lambda each: (each.empty_at or float("inf"), -each.rate_per_hour), default=None)


def _drained(tanks: list[Tank], rate: float, now: float) -> tuple[float | None, float | None]:
    """Nothing is said of the time after every account has reset: a two-hour pace doesn't reach that far."""
    lefts = [tank.left for tank in tanks]
    resets = sorted((tank.resets_at or float("inf"), index) for index, tank in enumerate(tanks))
    order = [index for _, index in resets]
    for reset, index in resets:
        lasts = sum(lefts) / rate if rate else float("inf") if sum(lefts) else 0
        if now + lasts < reset:
            return now + lasts, reset if reset < float("inf") else None
        if reset == float("inf"):
            break
        due = rate * (reset - now)
        for each in order:
            taken = min(lefts[each], due)
            lefts[each], due = lefts[each] - taken, due - taken
        lefts[index], now = 100, reset
        order = [*order[1:], index]
    return None, None
