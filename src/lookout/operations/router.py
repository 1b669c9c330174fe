"""Sends each call to the machine that owns its target."""

from collections.abc import AsyncGenerator, Awaitable, Callable
from dataclasses import dataclass
from typing import Protocol

from lookout.operations.caller import Caller
from lookout.operations.table import Table
from lookout.system.shapes import Json


@dataclass
class Machine:
    id: str
    name: str
    """It may change as the machine joins others, so don't keep it."""

    def is_called(self, named: str) -> bool:
        return named.casefold() in (self.id, self.name.casefold())


class Way(Protocol):
    async def call(self, caller: Caller, name: str, payload: Json) -> Json: ...

    def watch(self, caller: Caller, name: str, payload: Json) -> AsyncGenerator[Json, None]: ...


class Router:
    def __init__(self, table: Table, machine: Machine) -> None:
        self.table = table
        self.machine = machine
        self.way: Way = table
        """`machines/` puts in one that knows the other machines."""
        self.gathers: dict[str, Callable[[Caller, Json], Awaitable[Json]]] = {}
        """By operation: puts its answer together from several machines, for a call that names none."""

    async def call(self, caller: Caller, name: str, payload: object) -> Json:
        if not isinstance(payload, dict):
            return await self.table.call(caller, name, payload)
        return await self.way.call(caller, name, payload)

    def watch(self, caller: Caller, name: str, payload: object) -> AsyncGenerator[Json, None]:
        if not isinstance(payload, dict):
            return self.table.watch(caller, name, payload)
        return self.way.watch(caller, name, payload)
