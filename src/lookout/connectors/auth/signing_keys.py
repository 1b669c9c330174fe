"""One ES256 key for each connector and agent. It is made here, and only its public half is ever given out."""

import base64
import hashlib
import json
import secrets
import time
from typing import TYPE_CHECKING

from pydantic import Field

from lookout.connectors.connector import Connector
from lookout.store.database import Database
from lookout.system.clock import Clock
from lookout.system.shapes import Json, Shape, Time
from lookout.vault.vault import Vault

if TYPE_CHECKING:
    from cryptography.hazmat.primitives.asymmetric.ec import EllipticCurvePrivateKey

ALGORITHM = "ES256"
LIFETIME = 300
MASK = "SIGNING_KEY"


class PublicKey(Shape):
    kid: str = Field(description="Its RFC 7638 thumbprint.")
    jwk: str
    pem: str
    created: Time


class Signed(Shape):
    jwt: str
    kid: str
    jti: str


class SigningKeys:
    """The vault must be unlocked, but for `find` and `forget`."""

    def __init__(self, db: Database, clock: Clock, vault: Vault) -> None:
        self._db = db
        self._clock = clock
        self._vault = vault

    def find(self, connector: Connector, agent: str | None) -> PublicKey | None:
        sql = "SELECT * FROM connector_signing_keys WHERE key = ? AND binding = ? AND agent = ?"
        row = self._db.one(sql, connector.key, connector.binding, agent or "")
        return PublicKey(**row) if row else None

    def public(self, connector: Connector, agent: str | None) -> PublicKey:
        """Made on first use, and again if the vault has lost its private half."""
        found = self.find(connector, agent)
        held = found and self._vault.get(_slot(connector.key, connector.binding, agent))
        return found if found and held else self.rotate(connector, agent)

    def rotate(self, connector: Connector, agent: str | None) -> PublicKey:
        from cryptography.hazmat.primitives.asymmetric import ec

        return self.keep(connector, agent, ec.generate_private_key(ec.SECP256R1()))

    def keep(self, connector: Connector, agent: str | None, key: "EllipticCurvePrivateKey") -> PublicKey:
        from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat
        from jwt.algorithms import ECAlgorithm

        jwk = ECAlgorithm.to_jwk(key.public_key(), as_dict=True)
        digest = hashlib.sha256(json.dumps(jwk, sort_keys=True, separators=(",", ":")).encode()).digest()
        kid = base64.urlsafe_b64encode(digest).rstrip(b"=").decode()
        public = PublicKey(
            kid=kid,
            jwk=json.dumps(jwk | {"kid": kid, "alg": ALGORITHM, "use": "sig"}),
            pem=key.public_key().public_bytes(Encoding.PEM, PublicFormat.SubjectPublicKeyInfo).decode(),
            created=self._clock.now(),
        )
        owner = {"key": connector.key, "binding": connector.binding, "agent": agent or ""}
        private = f"{key.private_numbers().private_value:064x}"
        with self._db.transaction():
            self._db.insert("connector_signing_keys", owner | dict(public), replace=True)
            self._vault.put(_slot(connector.key, connector.binding, agent), MASK, private, agent=agent)
        return public

    def sign(self, connector: Connector, agent: str | None, kind: str, claims: Json) -> Signed:
        """A JWT of the type `kind`, good for one use."""
        import jwt
        from cryptography.hazmat.primitives.asymmetric import ec

        kid, jti = self.public(connector, agent).kid, secrets.token_urlsafe(16)
        private = str(self._vault.get(_slot(connector.key, connector.binding, agent)))
        key = ec.derive_private_key(int(private, 16), ec.SECP256R1())
        now = int(time.time())  # Another machine checks it, by the real time.
        claims = claims | {"iat": now, "exp": now + LIFETIME, "jti": jti}
        return Signed(jwt=jwt.encode(claims, key, ALGORITHM, {"typ": kind, "kid": kid}), kid=kid, jti=jti)

    def forget(self, key: str) -> None:
        for binding, agent in self._db.all(
            "SELECT binding, agent FROM connector_signing_keys WHERE key = ?", key
        ):
            self._vault.remove(_slot(key, binding, agent))
        self._db.run("DELETE FROM connector_signing_keys WHERE key = ?", key)


def _slot(key: str, binding: str, agent: str | None) -> str:
    return f"signing-key/{key}/{binding}/{agent or ''}"
