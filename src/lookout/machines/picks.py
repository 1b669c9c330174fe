"""The machine that each caller has picked for its later MCP calls. MCP has no session to keep it in."""

from lookout.operations.caller import Caller
from lookout.store.settings import Settings


class Picks:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    def of(self, caller: Caller) -> str | None:
        machine: str | None = self._settings.get(_key(caller))
        return machine

    def set(self, caller: Caller, machine: str | None) -> None:
        self._settings.set(_key(caller), machine)


def _key(caller: Caller) -> str:
    return f"picked_machine {caller.kind} {caller.name}"
