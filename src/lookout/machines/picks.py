"""The machine that each caller has picked for its later MCP calls. MCP has no session to keep it in."""

from lookout.operations.caller import Caller
from lookout.store.settings import Settings

_PREFIX = "picked_machine"


class Picks:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    def of(self, caller: Caller) -> str | None:
        machine: str | None = self._settings.get(_key(caller))
        return machine

    def set(self, caller: Caller, machine: str | None) -> None:
        self._settings.set(_key(caller), machine)

    def forget(self, machine: str) -> None:
        """It has left the account."""
        self._settings.forget(_PREFIX, machine)


def _key(caller: Caller) -> str:
    return f"{_PREFIX} {caller.kind} {caller.name}"
