"""What is known of the HTTP request that an operation serves."""

from contextvars import ContextVar
from dataclasses import dataclass


@dataclass(frozen=True)
class Visit:
    device: str | None
    local: bool
    """It came straight from a program on this machine, through no proxy or tunnel."""


_OVER_THE_SOCKET = Visit(None, local=True)
VISIT: ContextVar[Visit] = ContextVar("visit", default=_OVER_THE_SOCKET)
