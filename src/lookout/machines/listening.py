"""Follows the bucket that every machine writes its rows to, and fills the directory from it.

A machine's rows lie in numbered slots, `<machine>/<number>`, each holding `[kind, id, row]`. The plane remembers
every key that was ever used, so slots are used again: chats come and go without end.
"""

import asyncio
import logging
import sqlite3
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import aclosing, suppress
from typing import Any

from pydantic_core import from_json

from lookout.machines.directory import KINDS, Directory, Key
from lookout.operations.router import Machine
from lookout.plane.link import Link
from lookout.system.errors import Refusal
from lookout.system.shapes import Json
from lookout.system.tasks import cancel_surely

logger = logging.getLogger(__name__)

BUCKET = "directory"
_GATHER = 0.02
_SAVE_AFTER = 0.5
_AGAIN = 3

Slots = dict[int, tuple[Key, Json]]


def persistently(work: Callable[[], Awaitable[None]]) -> Callable[[], Coroutine[Any, Any, None]]:
    """For as long as the link is up: the plane may fail a request, or the disk a write, without dropping it."""

    async def again_and_again() -> None:
        while True:
            try:
                await work()
            except Refusal as refusal:
                logger.info("%s starts again: %s", work.__qualname__, refusal.message)
            await asyncio.sleep(_AGAIN)

    return again_and_again


async def together(*parts: Coroutine[Any, Any, None]) -> None:
    """Until the first of them fails."""
    tasks = list(map(asyncio.ensure_future, parts))
    try:
        await asyncio.gather(*tasks)
    finally:
        for task in tasks:
            cancel_surely(task)


class Listening:
    def __init__(
        self,
        machine: Machine,
        link: Link,
        directory: Directory,
        publish: Callable[[Slots], Coroutine[Any, Any, None]],
    ) -> None:
        self._me = machine.id
        self._link = link
        self._directory = directory
        self._publish = publish
        self._slots: dict[str, Slots] = {}
        self._revisions: dict[str, int] = {}
        self._arrived = asyncio.Event()
        directory.on_joined.append(self._take_all)

    async def run(self) -> None:
        """What the bucket holds now replaces the directory, and is where this machine's own writing goes on from."""
        held = await self._link.bucket(BUCKET).items()
        self._slots.clear()
        self._revisions = {key: revision for key, (_, revision) in held.items()}
        for key, (value, _) in held.items():
            self._fill(key, value)
        del held
        listed = {(machine, *key) for machine, slots in self._slots.items() for key, _ in slots.values()}
        for gone in self._directory.keys() - listed:
            self._directory.heard(*gone, None)
        for machine in self._slots:
            self._take_all(machine)
        self._directory.announce()
        self._arrived.set()
        await together(self._listen(), self._tell(), self._publish(self._slots.pop(self._me, {})))

    def _take_all(self, machine: str) -> None:
        """A new machine's rows may come before the news that it has joined."""
        for key, row in self._slots.get(machine, {}).values():
            self._directory.heard(machine, *key, row)

    def _fill(self, slot: str, value: bytes | None) -> tuple[Key, Json] | None:
        """Gives what was in the slot before."""
        machine, _, number = slot.partition("/")
        slots = self._slots.setdefault(machine, {})
        before = slots.pop(int(number), None)
        if value:
            kind, id, row = from_json(value)
            if kind in KINDS:
                slots[int(number)] = (kind, id), row
        return before

    async def _listen(self) -> None:
        async with aclosing(self._link.bucket(BUCKET).watch()) as entries:
            async for slot, value, revision in entries:
                machine, _, number = slot.partition("/")
                if machine == self._me or self._revisions.pop(slot, None) == revision:
                    continue
                before, now = self._fill(slot, value), self._slots[machine].get(int(number))
                if before and not any(
                    key == before[0] for key, _ in filter(None, [now, *self._slots[machine].values()])
                ):
                    self._directory.heard(machine, *before[0], None)
                if now:
                    self._directory.heard(machine, *now[0], now[1])
                self._arrived.set()

    async def _tell(self) -> None:
        """Watchers hear within a moment. The copy on disk may lag: the bucket has what it lacks."""
        loop, saving = asyncio.get_running_loop(), None
        while True:
            await self._arrived.wait()
            self._arrived.clear()
            self._directory.announce()
            if saving is None or saving.when() <= loop.time():
                saving = loop.call_later(_SAVE_AFTER, self._save)
            await asyncio.sleep(_GATHER)

    def _save(self) -> None:
        with suppress(Refusal, sqlite3.ProgrammingError):  # The disk is full, or the host has closed.
            self._directory.save()
