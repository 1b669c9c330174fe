"""What a turn does about a failed request: try again later, or stop and say why."""

import random

from lookout.chats.records import Halt, Problem
from lookout.models.model import ModelFailure

BACKOFF = (1, 2, 4, 8, 16, 32, 60, 60, 120)
FEW_TRIES = 2
LONGEST_RATE_LIMIT = 120
"""Seconds. A longer wait than this is a spent plan in all but name."""
LONGEST_PROBE = 30


def after_failure(
    failure: ModelFailure, model: str, failures: int, now: float, *, has_answered: bool
) -> Halt:
    """`failures` counts the earlier ones in a row. A server that never answered this chat is more
    likely a wrong address than an outage, so it gets few tries."""
    asked = failure.retry_after
    problem = Problem(
        code=failure.kind,
        message=failure.message,
        next=failure.next,
        words=failure.words or None,
        model=model,
        resets_at=now + asked if asked and failure.kind in ("spent", "rate_limit") else None,
    )
    backoff = BACKOFF[min(failures, len(BACKOFF) - 1)] * random.uniform(0.75, 1)
    if failure.kind == "offline":
        return Halt("running", problem, until=now + min(backoff, LONGEST_PROBE))
    tries = {
        "rate_limit": len(BACKOFF) if (asked or 0) <= LONGEST_RATE_LIMIT else 0,
        "overload": len(BACKOFF),
        "network": len(BACKOFF) if has_answered else FEW_TRIES,
        "stalled": FEW_TRIES,
    }.get(failure.kind, 0)
    if failures < tries:
        return Halt("running", problem, until=now + (min(asked, 3600) if asked else backoff))
    return Halt("quota" if failure.kind in ("spent", "rate_limit") else "failed", problem)
