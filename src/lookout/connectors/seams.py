"""Where other features plug into connectors. The host fills these."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

from lookout.connectors.connector import Connector, ToolCall
from lookout.system.shapes import Json

if TYPE_CHECKING:
    import httpx2

Way = Literal["browser", "key", "client"]


@dataclass(frozen=True)
class Remote:
    """One connection to a remote server."""

    connector: Connector
    agent: str | None
    """None for the chats that no agent owns."""
    url: str
    """With its secrets filled in."""
    keyed: bool
    """It sends a key that the user saved, which stays in charge of any sign-in."""


@dataclass(frozen=True)
class Challenge:
    """A server's 401 or 403."""

    status: int
    authenticate: str
    """Its `WWW-Authenticate` header."""
    words: str


class NeedsSignIn(Exception):
    """An `httpx2.Auth` of `Credentials` may raise it too."""

    def __init__(self, way: Way, message: str) -> None:
        super().__init__(message)
        self.way = way
        self.message = message


@dataclass(frozen=True)
class Stamp:
    """What one call says of who made it."""

    meta: Json = field(default_factory=dict)
    headers: Mapping[str, str] = field(default_factory=dict)
    kid: str | None = None
    jti: str | None = None


class Credentials:
    """As it stands, a server gets the keys that the user saved and nothing else."""

    async def auth(self, remote: Remote) -> "httpx2.Auth | None":
        """For every request of one connection."""
        return None

    async def refused(self, remote: Remote, challenge: Challenge) -> NeedsSignIn:
        """What it means that the server still turned a request down."""
        return NeedsSignIn("key", "The server refused its key." if remote.keyed else "It takes an API key.")

    async def stamp(self, call: ToolCall) -> Stamp:
        return Stamp()


@dataclass
class ConnectorSeams:
    sources: list[Callable[[], Iterable[Connector]]] = field(default_factory=list)
    """Asked before every step, so they must be quick. Publish the change `connectors` when one's answer changes."""
    credentials: Credentials = field(default_factory=Credentials)
    forgotten: list[Callable[[str], None]] = field(default_factory=list)
    """In the transaction that removes a connector, given its key: drop what is kept for it."""
