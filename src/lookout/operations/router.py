"""Sends each call to the machine that owns its target."""

from collections.abc import AsyncGenerator
from dataclasses import dataclass

from lookout.operations.caller import Caller
from lookout.operations.table import Table
from lookout.system.errors import Refusal
from lookout.system.shapes import Json


@dataclass
class Machine:
    id: str
    name: str
    """It may change as the machine joins others, so don't keep it."""


class Router:
    """On a machine that stands alone, every target is here."""

    def __init__(self, table: Table, machine: Machine) -> None:
        self.table = table
        self.machine = machine

    async def call(self, caller: Caller, name: str, payload: object) -> Json:
        self._check_machine(payload)
        return await self.table.call(caller, name, payload)

    def watch(self, caller: Caller, name: str, payload: object) -> AsyncGenerator[Json, None]:
        self._check_machine(payload)
        return self.table.watch(caller, name, payload)

    def _check_machine(self, payload: object) -> None:
        named = payload.get("machine") if isinstance(payload, dict) else None
        if isinstance(named, str) and named.casefold() not in (self.machine.id, self.machine.name.casefold()):
            raise Refusal(
                "unknown_machine",
                f"There is no machine called {named!r}.",
                f"Leave `machine` out, or pass this one: {self.machine.name}.",
            )
