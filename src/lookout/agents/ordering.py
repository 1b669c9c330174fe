"""The order that the user drags agents and sections into."""

import math
import random
from collections.abc import Iterable
from typing import NamedTuple


class Placed(NamedTuple):
    agent: str
    position: float
    pinned: bool


def placed(ids: list[str], moved: str, before: str | None) -> list[str]:
    """`ids`, with one of them moved in front of another, or to the end."""
    if moved == before:
        return ids
    others = [id for id in ids if id != moved]
    at = others.index(before) if before else len(others)
    return [*others[:at], moved, *others[at:]]


def position_before(positions: Iterable[float], next: float | None) -> float:
    """A place in front of `next`, or at the end, that moves nobody else: they may be on a machine that is off.
    It is a little random, so that two machines don't pick the same one."""
    part = random.uniform(0.4, 0.6)
    if next is None:
        return math.floor(max(positions, default=-1)) + 1 + part
    previous = max((each for each in positions if each < next), default=next - 2)
    return previous + (next - previous) * part
