"""How long a provider asks us to wait, from whichever of a dozen forms it used."""

import re
from collections.abc import Iterator, Mapping
from datetime import datetime
from email.utils import parsedate_to_datetime

from lookout.models.loose import number, record, records, string
from lookout.system.shapes import Json

_SECONDS = {"ms": 0.001, "s": 1, "m": 60, "h": 3600, "d": 86400}
_LONGEST = 100 * 366 * 86400
"""A longer wait is a misreading, and may end past the last date that can be written."""
_SPAN = r"(\d+(?:\.\d+)?) ?(ms|s|m|h|d)"


def stated_wait(headers: Mapping[str, str], error: Json, now: float) -> float | None:
    """The wait that the answer names outright."""
    millis = number(headers.get("retry-after-ms"))
    phrase = re.search(r"(?:try again|retry) in ([\d.]+ ?[\w.]+)", string(error.get("message")), re.I)
    waits = [
        None if millis is None else millis / 1000,
        seconds_until(headers.get("retry-after"), now),
        *(seconds_until(detail.get("retryDelay"), now) for detail in records(error.get("details"))),
        seconds_until(error.get("resets_at"), now),
        number(error.get("resets_in_seconds")),
        seconds_until(phrase[1].rstrip("."), now) if phrase else None,
    ]
    return next((wait for wait in waits if wait is not None and wait < _LONGEST), None)


def reset_wait(headers: Mapping[str, str], error: Json, now: float) -> float | None:
    """The time until the last of the used-up limits resets."""
    relayed = record(record(error.get("metadata")).get("headers"))
    headers = {**{name.lower(): str(value) for name, value in relayed.items()}, **headers}
    waits = (seconds_until(headers.get(name), now) for name in _used_up(headers))
    return max((wait for wait in waits if wait is not None), default=None)


def _used_up(headers: Mapping[str, str]) -> Iterator[str]:
    """The header that holds the reset of each limit that has run out."""
    for name, value in headers.items():
        if "ratelimit" in name and "remaining" in name and number(value) == 0:
            yield name.replace("remaining", "reset")
        elif "ratelimit" in name and name.endswith("-status") and value == "rejected":
            if "overage" not in name:
                yield name.removesuffix("status") + "reset"
        elif name.endswith("-used-percent") and (number(value) or 0) >= 100:
            yield name.removesuffix("used-percent") + "reset-at"


def seconds_until(value: object, now: float) -> float | None:
    """From seconds, a duration (`6m0s`), an epoch time in seconds or milliseconds, or a date."""
    seconds = _seconds_until(value, now)
    return seconds if seconds is not None and seconds < _LONGEST else None


def _seconds_until(value: object, now: float) -> float | None:
    if (found := number(value)) is not None:
        moment = found / 1000 if found > 1e12 else found
        return max(moment - now, 0) if moment > 1e9 else found
    text = re.sub(r" ?seconds?$", "s", string(value).strip())
    if re.fullmatch(f"(?:{_SPAN})+", text):
        return sum(float(size) * _SECONDS[unit] for size, unit in re.findall(_SPAN, text))
    for read in (datetime.fromisoformat, parsedate_to_datetime):
        try:
            return max(read(text).timestamp() - now, 0)
        except (ValueError, OverflowError):
            continue
    return None
