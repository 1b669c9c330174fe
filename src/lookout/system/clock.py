"""The wall clock that everything durable is timed on. Tests move it."""

import time
from collections.abc import Callable


class Clock:
    def __init__(self, offset: float = 0) -> None:
        self.offset = offset
        self.on_jump: list[Callable[[], None]] = []

    def now(self) -> float:
        return time.time() + self.offset

    def advance(self, seconds: float) -> None:
        self.offset += seconds
        for listener in self.on_jump:
            listener()
