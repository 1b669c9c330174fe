"""Browser sign-ins as they are kept: one sealed record for each connector and address."""

import json
from collections.abc import Awaitable, Callable

from lookout.connectors.connector import Connector
from lookout.store.database import Database
from lookout.store.events import Events
from lookout.system.shapes import Shape
from lookout.vault.vault import Vault

MASK = "CONNECTOR_TOKEN"
_MASKED = ("access", "refresh", "identity", "registration", "client")


class OwnClient(Shape, frozen=True):
    """A client that the user registered, for a server that lets no app register itself."""

    issuer: str
    client_id: str
    secret: str | None = None


class SignIn(Shape, frozen=True):
    tokens: str | None = None
    """The SDK's `StoredTokens`, as it wrote them. Whoever renews them first takes the lock that they hold."""
    client: OwnClient | None = None

    @property
    def secrets(self) -> dict[str, str | None]:
        tokens = json.loads(self.tokens or "{}").get("tokens") or {}
        values = (
            tokens.get("access_token"),
            tokens.get("refresh_token"),
            tokens.get("extra", {}).get("id_token"),
            (tokens.get("client") or {}).get("client_secret"),
            self.client and self.client.secret,
        )
        return {
            name: each if isinstance(each, str) else None for name, each in zip(_MASKED, values, strict=True)
        }


class SignIns:
    """The vault must be unlocked, but for `has` and `forget`."""

    def __init__(self, db: Database, events: Events, vault: Vault) -> None:
        self._db = db
        self._events = events
        self._vault = vault
        self.lock_everywhere: Callable[[str, str, SignIn], Awaitable[bool | None]] | None = None
        """Writes a sign-in that is locked for renewal, if other machines hold it too, and says whether it could."""

    def all(self) -> list[tuple[str, str]]:
        """Each one's key and binding."""
        return [
            (key, binding) for key, binding in self._db.all("SELECT key, binding FROM connector_sign_ins")
        ]

    def has(self, connector: Connector) -> bool:
        sql = "SELECT 1 FROM connector_sign_ins WHERE key = ? AND binding = ?"
        return bool(self._db.one(sql, connector.key, connector.binding))

    def read(self, key: str, binding: str) -> SignIn:
        return SignIn.model_validate_json(self._vault.get(_slot(key, binding)) or "{}")

    def write(self, key: str, binding: str, sign_in: SignIn) -> None:
        """The one way in. It publishes the change `connector_sign_ins`."""
        slot, before = _slot(key, binding), self.read(key, binding).secrets
        agent = key.split("/")[1] if key.startswith("agent/") else None
        with self._db.transaction():
            if sign_in == SignIn():
                self._drop(key, binding)
                return
            self._db.insert(
                "connector_sign_ins", {"key": key, "binding": binding, "agent": agent}, replace=True
            )
            self._vault.put(slot, None, sign_in.model_dump_json(), agent=agent)
            for name, value in sign_in.secrets.items():
                if value is None:
                    self._vault.remove(f"{slot}/{name}")
                elif value != before[name]:
                    self._vault.put(f"{slot}/{name}", MASK, value, agent=agent)
                    self._vault.mask_latest(f"{slot}/{name}", MASK, value)
            self._events.changed("connector_sign_ins", key)

    def forget(self, key: str) -> None:
        for (binding,) in self._db.all("SELECT binding FROM connector_sign_ins WHERE key = ?", key):
            self._drop(key, binding)

    def _drop(self, key: str, binding: str) -> None:
        self._db.run("DELETE FROM connector_sign_ins WHERE key = ? AND binding = ?", key, binding)
        for part in ("", *(f"/{name}" for name in _MASKED)):
            self._vault.remove(_slot(key, binding) + part)
        self._events.changed("connector_sign_ins", key)


def _slot(key: str, binding: str) -> str:
    return f"sign-in/{key}/{binding}"
