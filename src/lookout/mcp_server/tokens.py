"""An app's tokens. Each is for one server URL, and a refresh token works once."""

import hashlib
import secrets

from lookout.mcp_server.apps import App, Apps
from lookout.store.database import Database, Row
from lookout.system.clock import Clock
from lookout.system.errors import Refusal
from lookout.system.ids import new_id
from lookout.system.shapes import Json

LIFE = {"access": 3600, "refresh": 90 * 86400}
RACE = 60
"""Seconds in which a second use of a refresh token is taken for two copies of one app, rather than theft."""


def digest(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def invalid_grant(message: str) -> Refusal:
    return Refusal("invalid_grant", message, "Sign in again.")


def check_resource(asked: str | None, resource: str) -> None:
    if asked and asked.rstrip("/").lower() not in (resource, resource.removesuffix("/mcp")):
        raise Refusal(
            "invalid_target",
            "The `resource` is not this server.",
            f"Give the app {resource} as the server URL.",
        )


class Tokens:
    def __init__(self, db: Database, clock: Clock, apps: Apps) -> None:
        self._db = db
        self._clock = clock
        self._apps = apps

    def holder(self, token: str, resource: str) -> App | None:
        row = self._live("access", token)
        return self._apps.find(row["app"]) if row and row["resource"] == resource else None

    def issue(self, app: App, resource: str, family: str | None = None) -> Json:
        """The token endpoint's answer."""
        made = {kind: f"lookout_{kind}_{secrets.token_urlsafe(32)}" for kind in LIFE}
        shared, now = {"app": app.app, "family": family or new_id(), "resource": resource}, self._clock.now()
        with self._db.transaction():
            self._db.run("DELETE FROM app_tokens WHERE expires <= ?", now)
            for kind, token in made.items():
                self._db.insert(
                    "app_tokens",
                    {"digest": digest(token), "kind": kind, "expires": now + LIFE[kind], **shared},
                )
        return {
            "access_token": made["access"],
            "token_type": "Bearer",
            "expires_in": LIFE["access"],
            "refresh_token": made["refresh"],
        }

    def renew(self, token: str, client: str, resource: str | None) -> Json:
        row, now = self._live("refresh", token), self._clock.now()
        app = self._apps.find(row["app"]) if row else None
        if not row or not app or app.client != client:
            raise invalid_grant("This refresh token has expired, was revoked, or is another app's.")
        if row["spent"] is not None:
            if now - row["spent"] > RACE:
                self.end(token)
            raise invalid_grant("This refresh token has been used.")
        check_resource(resource, row["resource"])
        with self._db.transaction():
            self._db.update("app_tokens", {"digest": row["digest"]}, {"spent": now})
            return self.issue(app, row["resource"], row["family"])

    def end(self, token: str) -> None:
        """End the whole sign-in that a token belongs to."""
        self._db.run(
            "DELETE FROM app_tokens WHERE family = (SELECT family FROM app_tokens WHERE digest = ?)",
            digest(token),
        )

    def _live(self, kind: str, token: str) -> Row | None:
        return self._db.one(
            "SELECT * FROM app_tokens WHERE digest = ? AND kind = ? AND expires > ?",
            digest(token),
            kind,
            self._clock.now(),
        )
