"""What a turn does about a failed request: try again later, or stop and say why."""

import random

from lookout.chats.records import Halt, Problem
from lookout.models.model import ModelFailure

BACKOFF = (1, 2, 4, 8, 16, 32, 60, 60, 120)
FEW_TRIES = 2
LONGEST_RATE_LIMIT = 120
"""Seconds. A longer wait than this is a spent plan in all but name."""
LONGEST_PROBE = 30


def problem_of(failure: ModelFailure, model: str, now: float) -> Problem:
    asked = failure.retry_after
    return Problem(
        code=failure.kind,
        message=failure.message,
        next=failure.next,
        words=failure.words or None,
        model=model,
        resets_at=now + asked if asked and failure.kind in ("spent", "rate_limit") else None,
    )


def closes_plan(failure: ModelFailure, failures: int) -> bool:
    """Whether no short wait will help. `failures` counts the earlier ones in a row."""
    lasting = (failure.retry_after or 0) > LONGEST_RATE_LIMIT or failures >= len(BACKOFF)
    return failure.kind == "spent" or (failure.kind == "rate_limit" and lasting)


def after_failure(
    failure: ModelFailure, model: str, failures: int, now: float, *, has_answered: bool
) -> Halt:
    """A server that never answered this chat is more likely a wrong address than an outage, so it gets few
    tries."""
    asked, problem = failure.retry_after, problem_of(failure, model, now)
    if closes_plan(failure, failures):
        return Halt("quota", problem)
    backoff = BACKOFF[min(failures, len(BACKOFF) - 1)] * random.uniform(0.75, 1)
    if failure.kind == "offline":
        return Halt("running", problem, until=now + min(backoff, LONGEST_PROBE))
    tries = {
        "rate_limit": len(BACKOFF),
        "overload": len(BACKOFF),
        "network": len(BACKOFF) if has_answered else FEW_TRIES,
        "stalled": FEW_TRIES,
    }.get(failure.kind, 0)
    if failures < tries:
        return Halt("running", problem, until=now + (min(asked, 3600) if asked else backoff))
    return Halt("failed", problem)
