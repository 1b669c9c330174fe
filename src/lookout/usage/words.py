"""Times and amounts as a sentence says them."""

from datetime import datetime
from zoneinfo import ZoneInfo


def moment_in_words(moment: float, now: float, zone: ZoneInfo) -> str:
    """`at 14:30`, `tomorrow at 09:00` or `on Mon 4 Jan at 09:00`."""
    then = datetime.fromtimestamp(moment, zone)
    days = (then.date() - datetime.fromtimestamp(now, zone).date()).days
    day = {0: "", 1: "tomorrow "}.get(days, f"on {then:%a} {then.day} {then:%b} ")
    return f"{day}at {then:%H:%M}"


def dollars_in_words(dollars: float) -> str:
    return f"${dollars:,.2f}" if round(dollars, 2) == dollars or dollars >= 1 else f"${dollars:.3g}"
