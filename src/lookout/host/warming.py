"""Does ahead of time what would hold up a host's first turn.

A record's validator is built at its first use, so that a host starts quickly. A turn needs some sixty.
"""

import asyncio
import encodings.idna  # noqa: F401  # The first connection to a provider would load it.
from collections.abc import Callable, Iterator
from functools import partial

from lookout.chats.entries import ENTRY
from lookout.chats.tool import Arguments, schema_of
from lookout.store.zone import machine_zone
from lookout.system.shapes import Shape

AFTER_SECONDS = 1
"""A command that started the host goes first."""
_MODULES = (
    *("models.messages", "models.facts", "projects.projects", "checkpoints.records"),
    *("chats.cause", "chats.records", "chats.entries", "chats.inbox", "chats.stream", "chats.teamwork"),
    *("chats.views", "chats.operations.starting", "chats.operations.reading"),
)


def chores() -> Iterator[Callable[[], object]]:
    shapes = list(_descendants(Shape))
    for module in _MODULES:  # Parts before wholes, which then reuse them.
        yield from (shape.model_rebuild for shape in shapes if shape.__module__ == f"lookout.{module}")
    yield ENTRY.rebuild
    yield from (partial(schema_of, shape) for shape in _descendants(Arguments))


async def warm_up() -> None:
    await asyncio.sleep(AFTER_SECONDS)
    for chore in chores():
        chore()
        await asyncio.sleep(0)
    machine_zone()


def _descendants(shape: type[Shape]) -> Iterator[type[Shape]]:
    for child in shape.__subclasses__():
        yield child
        yield from _descendants(child)
