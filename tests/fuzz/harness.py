"""A parser under test, with good input to start from. A check may be refused, and must raise nothing else."""

import random
from collections.abc import Callable
from dataclasses import dataclass

from pydantic_core import from_json, to_json

from lookout.system.errors import Refusal
from tests.fuzz.mutation import mutated


@dataclass(frozen=True)
class Parser:
    check: Callable[[bytes], None]
    seeds: list[bytes]

    def inputs(self, seed):
        chance = random.Random(seed)
        while True:
            yield mutated(self.seeds, chance)

    def take(self, data):
        """Whether it was accepted."""
        try:
            self.check(data)
        except Refusal as refusal:
            assert refusal.message and refusal.next
            storable(refusal.as_json())
            return False
        return True


def parser(*seeds):
    return lambda check: Parser(check, [each.encode() if isinstance(each, str) else each for each in seeds])


def storable(value):
    """It can be written to the database or a socket, and read back."""
    from_json(to_json(value))


def finished(coroutine):
    """The result of one that never has to wait."""
    try:
        coroutine.send(None)
    except StopIteration as end:
        return end.value
    raise AssertionError("It waited.")
