"""When something runs: as it is asked for, and as a timetable that is fixed to a zone and a start."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, time, timedelta
from functools import cache
from importlib.resources import files
from itertools import count, islice, takewhile
from typing import Annotated, Self, TypeVar
from zoneinfo import ZoneInfo

from pydantic import ConfigDict, Field, model_validator

from lookout.routines.cron import cron_of, instant_of
from lookout.store.zone import zone_named
from lookout.system.errors import Refusal
from lookout.system.shapes import Shape, rfc3339

ON_TIME = 120
"""Seconds. A time that is noticed later than this was missed."""
_YEAR_IN_MINUTES = 366 * 24 * 60
_FURTHEST = 100 * 366 * 86400

Value = TypeVar("Value")
Optional = Annotated[Value | None, Field(exclude_if=lambda value: value is None)]


class WebhookSchedule(Shape):
    model_config = ConfigDict(extra="forbid", json_schema_serialization_defaults_required=False)

    public_key: Optional[str] = Field(
        None,
        max_length=200,
        description="The sender's Ed25519 key, `whpk_…`. Without it, Lookout makes a secret.",
    )


class Schedule(Shape):
    """One of `{at, zone?}`, `{everyMinutes}`, `{cron, zone?}` or `{webhook: {publicKey?}}`."""

    model_config = ConfigDict(extra="forbid", json_schema_serialization_defaults_required=False)

    at: Optional[str] = Field(
        None,
        max_length=100,
        description="Once: `2027-01-31T17:00`, with or without an offset, or the next `17:00`.",
    )
    every_minutes: Optional[int] = Field(None, ge=1, le=_YEAR_IN_MINUTES)
    cron: Optional[str] = Field(
        None, max_length=500, description="Five fields, or a shorthand such as `@daily`."
    )
    zone: Optional[str] = Field(None, max_length=100, description="An IANA name. Yours by default.")
    webhook: Optional[WebhookSchedule] = None

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if sum(kind is not None for kind in (self.at, self.every_minutes, self.cron, self.webhook)) != 1:
            raise ValueError("give exactly one of at, everyMinutes, cron and webhook")
        return self


@dataclass(frozen=True)
class Passed:
    """A stretch of due times."""

    first: float
    last: float
    times: int = 1


class Timetable(Shape):
    """A schedule that was checked, and that keeps its zone whatever the machine's becomes."""

    schedule: Schedule
    zone: str
    start: float
    """The time of a schedule for once; what an interval counts from."""

    @classmethod
    def of(cls, asked: Schedule, usual_zone: ZoneInfo, now: float) -> Self:
        zone = _zone(asked.zone) if asked.zone is not None else usual_zone
        if asked.at is not None:
            start = _moment(asked.at, zone, now)
            return cls(schedule=Schedule(at=rfc3339(start), zone=zone.key), zone=zone.key, start=start)
        if asked.cron is not None:
            cron_of(asked.cron)
            asked = Schedule(cron=" ".join(asked.cron.split()), zone=zone.key)
        else:
            asked = asked.model_copy(update={"zone": None})
        return cls(schedule=asked, zone=zone.key, start=int(now))

    @property
    def is_once(self) -> bool:
        return self.schedule.at is not None

    def fires(self, after: float) -> Iterator[float]:
        if self.schedule.cron:
            yield from cron_of(self.schedule.cron).fires(after, ZoneInfo(self.zone))
        elif every := (self.schedule.every_minutes or 0) * 60:
            yield from count(self.start + (max(after - self.start, 0) // every + 1) * every, every)
        elif self.is_once and self.start > after:
            yield self.start

    def next(self, after: float) -> float | None:
        return next(self.fires(after), None)

    def upcoming(self, after: float, most: int) -> list[float]:
        return list(islice(self.fires(after), most))

    def passed(self, due: float, now: float) -> tuple[Passed | None, float]:
        """Of the times from `due` up to `now`: all but the latest, and the latest."""
        before, latest, times = due, due, 0
        for instant in takewhile(now.__ge__, self.fires(due)):
            before, latest, times = latest, instant, times + 1
        return Passed(due, before, times) if times else None, latest

    def keep_to(self, floor: int, next: str) -> None:
        """Refuse a schedule with any two times less than `floor` minutes apart."""
        cron = self.schedule.cron
        gap = cron_of(cron).shortest_gap() if cron else self.schedule.every_minutes or floor
        if gap < floor:
            apart = f"{gap} minute{'s' * (gap != 1)} apart"
            raise Refusal("too_frequent", f"That fires {apart}, and {floor} minutes is the least here.", next)

    def words(self) -> str:
        schedule = self.schedule
        if schedule.cron:
            return f"{cron_of(schedule.cron).words()} ({self.zone})"
        if schedule.every_minutes:
            return _every(schedule.every_minutes)
        return f"Once, {self.say(self.start)} ({self.zone})" if self.is_once else "When a webhook arrives"

    def say(self, moment: float) -> str:
        """A time as this timetable's clocks show it."""
        local = datetime.fromtimestamp(moment, ZoneInfo(self.zone))
        return f"{local:%a} {local.day} {local:%b %Y} at {local:%H:%M}"


def _every(minutes: int) -> str:
    size, unit = next(each for each in ((1440, "day"), (60, "hour"), (1, "minute")) if minutes % each[0] == 0)
    return f"Every {unit}" if minutes == size else f"Every {minutes // size} {unit}s"


def _zone(name: str) -> ZoneInfo:
    return zone_named(_zone_names().get("_".join(name.split()).casefold(), name))


@cache
def _zone_names() -> dict[str, str]:
    return {name.casefold(): name for name in (files("tzdata") / "zones").read_text().split()}


def _moment(written: str, zone: ZoneInfo, now: float) -> float:
    text = " ".join(written.upper().split())
    try:
        if clock := re.fullmatch(r"([0-9]{1,2}):([0-9]{2})", text):
            today = datetime.combine(datetime.fromtimestamp(now, zone), time(int(clock[1]), int(clock[2])))
            return next(at for days in (0, 1) if (at := instant_of(today + timedelta(days), zone)) > now)
        if not re.search(r"[0-9][T ][0-9]", text):
            raise ValueError("a date alone")
        parsed = datetime.fromisoformat(text)
        moment = parsed.timestamp() if parsed.tzinfo else instant_of(parsed, zone)
    except (ValueError, OverflowError):
        raise Refusal(
            "invalid_time",
            f"{written[:60]!r} is not a date with a time.",
            "Write it as 2027-01-31T17:00, with an offset or a `zone` if it isn't your own; or just 17:00.",
        ) from None
    if moment <= now:
        there = f"{datetime.fromtimestamp(now, zone):%Y-%m-%d %H:%M} in {zone.key}"
        raise Refusal("past_time", f"{written.strip()} has passed: it is now {there}.", "Give a later time.")
    if moment > now + _FURTHEST:
        raise Refusal("invalid_time", f"{written.strip()} is over 100 years away.", "Check its year.")
    return moment
