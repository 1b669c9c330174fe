"""The options that say when something runs, and its times as people read them."""

import re
from datetime import datetime
from typing import Annotated
from zoneinfo import ZoneInfo

import typer

from lookout.cli.arguments import given
from lookout.cli.output import Json
from lookout.system.errors import Refusal

At = Annotated[str | None, typer.Option(metavar="TIME", help="Once: 17:00, or 2027-01-31T17:00.")]
Every = Annotated[str | None, typer.Option(metavar="SPAN", help="Again and again: 30m, 2h, 1d.")]
Cron = Annotated[str | None, typer.Option(metavar="LINE", help="Such as '0 9 * * mon-fri', or @daily.")]
Zone = Annotated[str | None, typer.Option(metavar="NAME", help="Such as Europe/Paris. Yours by default.")]

_UNITS = {"": 1, "minutes": 1, "mins": 1, "hours": 60, "hrs": 60, "days": 1440}


def schedule_of(
    at: str | None, every: str | None, cron: str | None, zone: str | None, **other: object
) -> Json | None:
    """None if no option names one."""
    kinds = given(at=at, everyMinutes=None if every is None else _minutes(every), cron=cron, **other)
    if len(kinds) > 1:
        raise Refusal("invalid_input", "More than one kind of schedule was given.", "Give one.")
    return kinds | given(zone=zone) if kinds else None


def required(schedule: Json | None) -> Json:
    if schedule is None:
        raise Refusal("invalid_input", "No schedule was given.", "Give --at, --every or --cron.")
    return schedule


def in_zone(moment: str, zone: str | None = None) -> str:
    return f"{datetime.fromisoformat(moment).astimezone(ZoneInfo(zone) if zone else None):%a %d %b %Y %H:%M}"


def _minutes(span: str) -> int:
    match = re.fullmatch(r"\s*([0-9]{1,9})\s*([a-z]*)\s*", span.casefold())
    size = match and next((size for unit, size in _UNITS.items() if unit.startswith(match[2])), None)
    if not (match and size):
        raise Refusal("invalid_input", f"{span[:40]!r} is not a span of time.", "Write it as 30m, 2h or 1d.")
    return int(match[1]) * size
