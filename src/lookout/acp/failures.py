"""Sorts an agent's error into a `ModelFailure`. The protocol has no word for a spent plan, so each adapter's own
fields and phrases are read."""

import json
import re
from contextlib import suppress
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from lookout.acp.catalogue import Registered
from lookout.models.failures import LONGEST_WORDS
from lookout.models.loose import record, string
from lookout.models.model import FailureKind, ModelFailure
from lookout.models.waits import seconds_until

AUTH_REQUIRED = -32000
_SIGNS: dict[FailureKind, str] = {
    "spent": r"usage.?limit|(hit|reached) your [\w -]{0,30}limit|(hour|daily|weekly|session) limit|limit (will )?reset"
    r"|billing_error|credit balance|insufficient.(quota|credit|balance)|out of (extra usage|credits)"
    r"|(exhausted|exceeded) your [\w ]{0,20}(quota|capacity)|quota.?(exhausted|exceeded)|quota will reset",
    "sign_in": r"authentication|unauthori[sz]ed|not (logged|signed) in|run /login|(sign|log) in again"
    r"|(invalid|incorrect|missing).{0,3}(x-)?api.?key|api key is missing|token (has )?expired",
    "rate_limit": r"rate.?limit|too many requests|\b429\b",
    "overflow": r"prompt is too long|context.?(window|length).?exceeded",
    "overload": r"overloaded|server_error|service unavailable|high demand|\b(503|529)\b",
    "network": r"connection (error|refused|reset)|(unable to|cannot) connect|stream disconnected|fetch failed",
}
_TOLD: dict[FailureKind, tuple[str, str]] = {
    "spent": ("The plan of {title} is used up.", "Wait for it to reset, or choose another model."),
    "sign_in": (
        "{title} is signed out.",
        "Sign in with `lookout runtime sign-in {name}`, or under Runtimes in Settings; then retry.",
    ),
    "rate_limit": ("{title} is being rate limited.", "Wait a little, then retry."),
    "overflow": ("The conversation is too long for {title}.", "Compact the chat, then retry."),
    "overload": ("The service behind {title} is overloaded.", "Retry in a while, or choose another model."),
    "network": ("{title} can't reach its service.", "Check this machine's network, then retry."),
    "rejected": ("{title} reported an error.", "Mend what it names or choose another model, then retry."),
}
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_LEAD = r"(?:resets?|try again|retry)"
_SPAN = r"(\d+(?:\.\d+)?) ?(d|h|ms|m|s)[a-z]*"
_CLOCK = re.compile(
    rf"{_LEAD}(?: at| on)? (?:(?P<month>{'|'.join(_MONTHS)})[a-z]* (?P<day>\d+)[a-z]*,?(?: (?P<year>\d{{4}}))?(?: at)? )?"
    r"(?P<hour>\d{1,2})(?::(?P<minute>\d\d))?\s?(?P<half>[ap]m)(?: \((?P<zone>[\w/+-]+)\))?",
    re.I,
)


def failure_of(
    runtime: Registered, code: object, message: str, data: object, now: float, resets_at: object = None
) -> ModelFailure:
    """`resets_at` is what the agent said of a refused plan before it failed."""
    fields = record(data)
    said = string(fields.get("message") or fields.get("details") or data)
    words = re.sub(r"^Internal error:? ?", "", message if said in message else f"{message}: {said}")
    whole = f"{words} {json.dumps(data)}"[:10_000]
    found = (kind for kind, signs in _SIGNS.items() if re.search(signs, whole, re.I))
    usual: FailureKind = "sign_in" if code == AUTH_REQUIRED else "rejected"
    kind: FailureKind = "spent" if resets_at else next(found, usual)
    cause, move = (text.format(title=runtime.title, name=runtime.name) for text in _TOLD[kind])
    failure = ModelFailure(kind, cause, move, " ".join(words.split())[:LONGEST_WORDS])
    if kind in ("spent", "rate_limit"):
        stated = resets_at or fields.get("resetsAt") or fields.get("resets_at") or fields.get("retryAfter")
        failure.retry_after = seconds_until(stated, now) or wait_in(whole, now)
    return failure


def wait_in(words: str, now: float) -> float | None:
    """Seconds until the reset that a message names: as a timestamp, a span, or a time of day."""
    if stamp := re.search(r"\|(\d{10})\b|(\d{4}-\d\d-\d\dT[\d:.]+(?:Z|[+-]\d\d:\d\d))", words):
        return seconds_until(stamp[1] or stamp[2], now)
    if span := re.search(rf"{_LEAD} (?:in|after) ((?:{_SPAN}[ ,]*(?:and )?){{1,4}})", words, re.I):
        return seconds_until("".join(map("".join, re.findall(_SPAN, span[1].lower()))), now)
    with suppress(ValueError, LookupError, OSError):
        if clock := _CLOCK.search(words):
            return _next_time(clock, now) - now
    return None


def _next_time(clock: re.Match[str], now: float) -> float:
    """With no zone it is this machine's time, since the agent runs here."""
    zone = ZoneInfo(clock["zone"]) if clock["zone"] else None
    hour = int(clock["hour"]) % 12 + (12 if clock["half"].lower() == "pm" else 0)
    moment = datetime.fromtimestamp(now, zone)
    moment = moment.replace(hour=hour, minute=int(clock["minute"] or 0), second=0, microsecond=0)
    if clock["month"]:
        month = _MONTHS.index(clock["month"].lower()) + 1
        moment = moment.replace(year=int(clock["year"] or moment.year), month=month, day=int(clock["day"]))
        if not clock["year"] and moment.timestamp() < now - 30 * 86400:
            moment = moment.replace(year=moment.year + 1)
    elif moment.timestamp() < now - 3600:  # A time that has only just passed was cut short, not tomorrow's.
        moment += timedelta(days=1)
    return max(moment.timestamp(), now + 60)
