"""The tokens that open the HTTP API. Loopback earns no trust: tunnels and chats' shells come from there too."""

import hashlib
import secrets

from pydantic import Field

from lookout.operations.caller import ONLY_YOU, USER, Caller
from lookout.operations.definition import Input, operation
from lookout.store.database import Database
from lookout.system.clock import Clock
from lookout.system.ids import new_id
from lookout.system.shapes import Shape


class NewToken(Input):
    name: str = Field("Script", min_length=1, max_length=80, description="What it is for.")


class Token(Shape):
    token: str


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


class Credentials:
    def __init__(self, db: Database, clock: Clock) -> None:
        self._db = db
        self._clock = clock

    def caller_for(self, token: str) -> Caller | None:
        return USER if self._db.one("SELECT 1 FROM credentials WHERE digest = ?", _digest(token)) else None

    @operation(ONLY_YOU, receipt=False)
    def token(self, caller: Caller, given: NewToken) -> Token:
        """Make a bearer token that acts as you over HTTP. It is shown once."""
        token = f"lookout_{secrets.token_urlsafe(32)}"
        row = {"id": new_id(), "digest": _digest(token), "kind": "token", "name": given.name}
        self._db.insert("credentials", {**row, "created": self._clock.now()})
        return Token(token=token)
