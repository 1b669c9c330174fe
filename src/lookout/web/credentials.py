"""What opens the door: a script's token, or a browser's cookie, which it gets for a one-time code.

Loopback earns no trust: tunnels and chats' shells come from there too.
"""

import hashlib
import secrets
from contextlib import suppress
from typing import Literal

from pydantic import Field

from lookout.store.database import Database
from lookout.store.events import Events
from lookout.system.clock import Clock
from lookout.system.errors import Refusal
from lookout.system.ids import new_id
from lookout.system.shapes import Shape, Time

CODE_LIFE = 600
_SEEN_EVERY = 3600

Kind = Literal["browser", "token"]


class Credential(Shape):
    id: str
    kind: Kind
    name: str
    created: Time
    seen: Time = Field(description="When it was last used, to the hour.")


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


class Credentials:
    def __init__(self, db: Database, events: Events, clock: Clock) -> None:
        self._db = db
        self._events = events
        self._clock = clock
        self._codes: dict[str, float] = {}
        """When each expires, by digest. They are never written down, so a restart ends them too."""

    def all(self) -> list[Credential]:
        return [Credential(**row) for row in self._db.all("SELECT * FROM credentials ORDER BY created")]

    def find(self, kind: Kind, secret: str) -> Credential | None:
        row = self._db.one("SELECT * FROM credentials WHERE digest = ? AND kind = ?", _digest(secret), kind)
        return Credential(**row) if row else None

    def stands(self, id: str) -> bool:
        return self._db.one("SELECT 1 FROM credentials WHERE id = ?", id) is not None

    def touch(self, credential: Credential) -> bool:
        """Note that it is in use. True for the first use in an hour."""
        now = self._clock.now()
        if now - credential.seen < _SEEN_EVERY:
            return False
        with suppress(Refusal):  # A full disk must not lock the user out.
            self._db.update("credentials", {"id": credential.id}, {"seen": now})
        return True

    def issue(self, kind: Kind, name: str) -> str:
        secret, now = f"lookout_{secrets.token_urlsafe(32)}", self._clock.now()
        credential = Credential(id=new_id(), kind=kind, name=name, created=now, seen=now)
        self._db.insert("credentials", {**dict(credential), "digest": _digest(secret)})
        self._events.changed("devices", credential.id)
        return secret

    def revoke(self, id: str) -> None:
        self._db.run("DELETE FROM credentials WHERE id = ?", id)
        self._events.changed("devices", id)

    def new_code(self) -> tuple[str, float]:
        """A sign-in code, and when it expires."""
        code, now = secrets.token_urlsafe(16), self._clock.now()
        self._codes = {digest: expires for digest, expires in self._codes.items() if expires > now}
        self._codes[_digest(code)] = now + CODE_LIFE
        return code, now + CODE_LIFE

    def spend(self, code: str) -> bool:
        return self._codes.pop(_digest(code), 0) > self._clock.now()
