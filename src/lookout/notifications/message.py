"""What a channel is handed, and how it says that it failed."""

from dataclasses import dataclass

PATIENCE = 15
"""Seconds that a service has to answer."""


@dataclass(frozen=True)
class Message:
    id: str
    """A channel that can shows one id once, so a delivery that a crash repeats does no harm."""
    title: str
    body: str
    path: str
    """Of the window's page that a click opens."""
    withdraws: bool = False


class Undelivered(Exception):
    """The cause, in words that are safe to show."""

    def __init__(self, cause: str, *, lasting: bool = False, gone: bool = False) -> None:
        super().__init__(cause)
        self.lasting = lasting or gone
        """Trying again would not help."""
        self.gone = gone
        """The channel no longer exists at the other end."""
