"""Reads an account's windows from a response's headers."""

import re
import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from lookout.models.loose import number
from lookout.models.waits import seconds_until

WEEK = "7d"
_UNIFIED = "anthropic-ratelimit-unified-"
_CLAIMS = {"five_hour": "5h", "seven_day": WEEK}
_RATE = re.compile(
    r"(?:x|anthropic)-ratelimit-(?:remaining-([a-z-]{1,30})|([a-z-]{1,30})-remaining|remaining)"
)


@dataclass(frozen=True, slots=True)
class Window:
    name: str
    """A plan's window is named by its length, such as `5h`; a rate limit by what it counts."""
    model: str
    """A rate limit belongs to one model. Empty for a plan's window, which covers the whole account."""
    used: float
    """Percent."""
    resets_at: float | None

    def as_of(self, now: float) -> "Window":
        passed = self.resets_at is not None and self.resets_at <= now
        return Window(self.name, self.model, 0, None) if passed else self


def windows_in(headers: Mapping[str, str], model: str, now: float) -> list[Window]:
    found = {}
    for name, of, used, reset in (*_unified(headers, model), *_codex(headers), *_rates(headers, model)):
        wait = seconds_until(headers.get(reset), time.time())
        found[name] = Window(name, of, round(min(max(used, 0), 100), 3), now + wait if wait else None)
    return list(found.values())


Found = Iterator[tuple[str, str, float, str]]


def _unified(headers: Mapping[str, str], model: str) -> Found:
    if headers.get(f"{_UNIFIED}status") == "rejected":
        # Any other claim, such as `seven_day_opus`, is on this model alone.
        claim = headers.get(f"{_UNIFIED}representative-claim", "")[:30]
        if claim:
            yield _CLAIMS.get(claim, claim), "" if claim in _CLAIMS else model, 100, f"{_UNIFIED}reset"
    for name in _CLAIMS.values():
        fraction = number(headers.get(f"{_UNIFIED}{name}-utilization"))
        if headers.get(f"{_UNIFIED}{name}-status") == "rejected":
            yield name, "", 100, f"{_UNIFIED}{name}-reset"
        elif fraction is not None:
            yield name, "", fraction * 100, f"{_UNIFIED}{name}-reset"


def _codex(headers: Mapping[str, str]) -> Found:
    for slot in ("primary", "secondary"):
        used = number(headers.get(f"x-codex-{slot}-used-percent"))
        minutes = number(headers.get(f"x-codex-{slot}-window-minutes"))
        if used is not None and minutes != 0:
            yield _length(minutes) if minutes else slot, "", used, f"x-codex-{slot}-reset-at"


def _rates(headers: Mapping[str, str], model: str) -> Found:
    for header, value in headers.items():
        if counted := _RATE.fullmatch(header):
            left, size = number(value), number(headers.get(header.replace("remaining", "limit")))
            if size and size > 0 and left is not None and left >= 0:
                name = counted[1] or counted[2] or "requests"
                yield name, model, 100 * (1 - left / size), header.replace("remaining", "reset")


def _length(minutes: float) -> str:
    if minutes >= 1380:
        return f"{round(minutes / 1440)}d"
    return f"{round(minutes / 60)}h" if minutes >= 58 else f"{round(minutes)}m"
