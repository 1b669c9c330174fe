"""A cron line, as instants in a zone.

`cronsim` reads the line and finds its days. The clock changes are ours: a time in a lost hour fires as that
hour ends, and a doubled one at its first passing. A line that fires in every hour is a rhythm
and names no time of day, so it goes on through a repeated hour.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator
from datetime import date, datetime, time, timedelta
from functools import lru_cache
from itertools import pairwise
from zoneinfo import ZoneInfo

from cronsim import CronSim, CronSimError

from lookout.system.errors import Refusal

DAY = 24 * 60
_SHORTHANDS = {
    "@HOURLY": "0 * * * *",
    "@DAILY": "0 0 * * *",
    "@MIDNIGHT": "0 0 * * *",
    "@WEEKLY": "0 0 * * 0",
    "@MONTHLY": "0 0 1 * *",
    "@YEARLY": "0 0 1 1 *",
    "@ANNUALLY": "0 0 1 1 *",
}
_DAYS = ["SUNDAY", "MONDAY", "TUESDAY", "WEDNESDAY", "THURSDAY", "FRIDAY", "SATURDAY"]
_MONTHS = "JANUARY FEBRUARY MARCH APRIL MAY JUNE JULY AUGUST SEPTEMBER OCTOBER NOVEMBER DECEMBER".split()  # noqa: SIM905
_RANGES = {
    "minute": "0 to 59",
    "hour": "0 to 23",
    "day-of-month": "1 to 31, or L for the last",
    "month": "1 to 12, or names",
    "day-of-week": "0 to 7, or names",
}
_FIELDS = "Give five fields (minute, hour, day of month, month, day of week), such as `0 9 * * mon-fri`."
# The calendar repeats every 28 years, so whatever a line can do, it does in one such round.
_ROUND_START, _ROUND_END = date(2001, 1, 1), date(2029, 1, 2)


class Cron:
    def __init__(self, line: str) -> None:
        self._fields = fields = _fields_of(line)
        self._day_line = " ".join(["0", "0", *fields[2:]])
        try:
            # Read with no month, since a day that the month lacks is not a misspelling.
            CronSim(" ".join(["0", "0", "*", *fields[3:]]), datetime.min)  # noqa: DTZ901
            parsed = CronSim(" ".join([*fields[:3], "*", fields[4]]), datetime.min)  # noqa: DTZ901
        except CronSimError as error:
            field = str(error).removeprefix("Bad ")
            raise _invalid(line, f"its {field} field can't be read", f"It takes {_RANGES[field]}.") from None
        self._minutes = sorted(hour * 60 + minute for hour in parsed.hours for minute in parsed.minutes)
        self._every_hour = len(parsed.hours) == 24
        if next(self._days(_ROUND_START), None) is None:
            raise Refusal(
                "never_fires",
                f"The cron line {line.strip()!r} never fires: no month that it names has such a day.",
                "Check its day of the month against its month. `L` is the last day of any month.",
            )

    def fires(self, after: float, zone: ZoneInfo) -> Iterator[float]:
        """Each instant later than `after`, in order."""
        start = datetime.fromtimestamp(after - 86400, zone).date()
        for day in self._days(start):
            for instant in self._instants(day, zone):
                if instant > after:
                    yield (after := instant)

    def shortest_gap(self) -> int:
        """Minutes on the wall between its two closest times; a day at most."""
        gap = min((later - earlier for earlier, later in pairwise(self._minutes)), default=DAY)
        overnight = DAY - self._minutes[-1] + self._minutes[0]
        if overnight < gap:
            for earlier, later in pairwise(self._days(_ROUND_START)):
                if (later - earlier).days == 1:
                    return overnight
                if later > _ROUND_END:
                    break
        return gap

    def words(self) -> str:
        days = {"* * *": "day", "* * 1-5": "weekday", "* * 0,6": "Saturday and Sunday"}
        days |= {f"* * {number}": _DAYS[number % 7].title() for number in range(8)}
        often = days.get(" ".join(self._fields[2:]))
        if often and len(self._minutes) <= 4:
            *first, last = (f"{minute // 60:02}:{minute % 60:02}" for minute in self._minutes)
            return f"Every {often} at {', '.join(first)}{' and ' * bool(first)}{last}"
        gap = self.shortest_gap()
        if often == "day" and self._minutes == list(range(0, DAY, gap)) and 60 % gap == 0:
            return {1: "Every minute", 60: "Every hour, on the hour"}.get(gap, f"Every {gap} minutes")
        return CronSim(" ".join(self._fields), datetime.min).explain()  # noqa: DTZ901

    def _days(self, start: date) -> Iterator[date]:
        try:
            found = CronSim(self._day_line, datetime.combine(start, time()) - timedelta(seconds=1))
            yield from (moment.date() for moment in found)
        except (CronSimError, OverflowError, ValueError):  # No such day, or the calendar has run out.
            return

    def _instants(self, day: date, zone: ZoneInfo) -> Iterator[float]:
        midnight = datetime.combine(day, time(), zone)
        offset = midnight.utcoffset()
        if (
            offset
            == midnight.replace(fold=1).utcoffset()
            == midnight.replace(hour=23, minute=59, fold=1).utcoffset()
        ):
            start = midnight.timestamp()
            return (start + minute * 60 for minute in self._minutes)
        return iter(_across_a_change(day, zone, tuple(self._minutes), self._every_hour))


@lru_cache(maxsize=256)
def _across_a_change(day: date, zone: ZoneInfo, minutes: tuple[int, ...], repeats: bool) -> list[float]:
    walls = [datetime.combine(day, time(*divmod(minute, 60)), zone) for minute in minutes]
    instants = set(map(_first_instant, walls))
    if repeats:
        instants |= {
            again for wall in walls if (again := wall.replace(fold=1).timestamp()) > wall.timestamp()
        }
    return sorted(instants)


@lru_cache(maxsize=256)
def cron_of(line: str) -> Cron:
    return Cron(line)


def instant_of(wall: datetime, zone: ZoneInfo) -> float:
    """When the clocks of `zone` first show this time, or jump past it."""
    return _first_instant(wall.replace(tzinfo=zone))


def _first_instant(moment: datetime) -> float:
    """A skipped time reads as two instants, by the offsets before and after, with the change between them."""
    by_old, by_new = moment.replace(fold=0).timestamp(), moment.replace(fold=1).timestamp()
    if by_old <= by_new:
        return by_old
    seconds, new = range(int(by_new), int(by_old) + 1), moment.replace(fold=1).utcoffset()
    return seconds[
        bisect_left(
            seconds, True, key=lambda at: datetime.fromtimestamp(at, moment.tzinfo).utcoffset() == new
        )
    ]


def _fields_of(line: str) -> list[str]:
    plain = re.sub(r" ?([,/-]) ?", r"\1", " ".join(line.upper().replace("–", "-").split()).strip("\"'`"))
    if plain.startswith("@") and plain not in _SHORTHANDS:
        known = ", ".join(_SHORTHANDS).lower()
        raise _invalid(line, "that shorthand names no time", f"The shorthands are {known}.")
    fields = _SHORTHANDS.get(plain, plain).split()
    if len(fields) != 5:
        raise _invalid(line, f"it has {len(fields)} field{'s' * (len(fields) != 1)}", _FIELDS)
    minute, hour, day, month, weekday = fields
    month = _unwrapped(_numbered(month, _MONTHS, 1), 1, 12)
    weekday = _unwrapped(_numbered(weekday, _DAYS, 0), 0, 7)
    return [minute, _unwrapped(hour, 0, 23), day.replace("?", "*"), month, weekday.replace("?", "*")]


def _numbered(field: str, names: list[str], first: int) -> str:
    """Names, whole or cut to three letters or more, as numbers."""

    def number(match: re.Match[str]) -> str:
        found = (str(at) for at, name in enumerate(names, first) if name.startswith(match[0]))
        return next(found, match[0])

    return re.sub(r"[A-Z]{3,}", number, field)


def _unwrapped(field: str, first: int, last: int) -> str:
    """A range that runs over the end, such as `fri-mon` or `22-6`, as two."""

    def split(term: str) -> str:
        match = re.fullmatch(r"([0-9]{1,2})-([0-9]{1,2})", term)
        return f"{match[1]}-{last},{first}-{match[2]}" if match and int(match[1]) > int(match[2]) else term

    return ",".join(map(split, field.split(",")))


def _invalid(line: str, cause: str, next: str) -> Refusal:
    return Refusal("invalid_cron", f"{line.strip()[:100]!r} is not a cron line: {cause}.", next)
