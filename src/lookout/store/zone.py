"""The user's time zone, which decides where a day begins. This machine's own, until they name one."""

from datetime import date, datetime, time, timedelta
from functools import cache
from zoneinfo import ZoneInfo

from lookout.store.settings import Settings
from lookout.system.errors import Refusal

SETTING = "time_zone"
BORROWED = "time_zone_borrowed"
"""On a server: the zone of the machine that the user sits at."""


def user_zone(settings: Settings) -> ZoneInfo:
    name = settings.get(SETTING)
    return ZoneInfo(name) if name else default_zone(settings)


def default_zone(settings: Settings) -> ZoneInfo:
    name = settings.get(BORROWED)
    return ZoneInfo(name) if name else machine_zone()


@cache
def machine_zone() -> ZoneInfo:
    import tzlocal

    try:
        return ZoneInfo(tzlocal.get_localzone_name() or "UTC")
    except (LookupError, ValueError, OSError):  # `TZ` may hold a rule rather than a name.
        return ZoneInfo("UTC")


def zone_named(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name.strip())
    except (LookupError, ValueError, OSError):
        raise Refusal(
            "invalid_zone",
            f"There is no time zone called {name[:60]!r}.",
            "Give an IANA name, such as Europe/Paris or America/New_York.",
        ) from None


def day_of(moment: float, zone: ZoneInfo) -> date:
    return datetime.fromtimestamp(moment, zone).date()


def next_midnight(moment: float, zone: ZoneInfo) -> float:
    """The first instant of the next local day, which may be 23 or 25 hours after that of this one."""
    return datetime.combine(day_of(moment, zone) + timedelta(days=1), time(), zone).timestamp()
