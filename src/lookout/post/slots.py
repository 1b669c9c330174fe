"""Keeps two machines from notifying for one conversation at the same instant.

Each asks the first of the machines that are online, which says yes to one of them. It need remember that only until
the notification itself has reached the others. Whoever gets no answer goes ahead.
"""

import asyncio
from collections.abc import Callable
from contextlib import suppress

from lookout.machines.directory import Directory
from lookout.notifications.record import WAIT_FOR_SLOT
from lookout.plane.link import Link
from lookout.system.clock import Clock
from lookout.system.errors import Refusal
from lookout.system.tasks import Tasks

_TOPIC = "slot"
_HELD_FOR = 30


class Slots:
    def __init__(self, clock: Clock, tasks: Tasks, link: Link, directory: Directory) -> None:
        self._clock = clock
        self._tasks = tasks
        self._link = link
        self._directory = directory
        self._given: dict[bytes, tuple[str, float]] = {}
        link.serve(_TOPIC, self._give)

    def ask(self, conversation: str, answered: Callable[[bool], None]) -> bool:
        if others := self._directory.online():
            self._tasks.spawn(self._ask(others, conversation.encode(), answered))
        return bool(others)

    async def _ask(self, others: list[str], conversation: bytes, answered: Callable[[bool], None]) -> None:
        here = holder = self._link.membership.machine.id
        with suppress(Refusal, TimeoutError):
            async with asyncio.timeout(WAIT_FOR_SLOT):
                first = min(here, *others)
                asked = (
                    self._give(here, conversation)
                    if first == here
                    else self._link.request(first, _TOPIC, conversation)
                )
                holder = (await asked).decode()
        answered(holder == here)

    async def _give(self, machine: str, conversation: bytes) -> bytes:
        """Returns the id of the machine that has the slot."""
        now = self._clock.now()
        self._given = {key: given for key, given in self._given.items() if now - given[1] < _HELD_FOR}
        return self._given.setdefault(conversation, (machine, now))[0].encode()
