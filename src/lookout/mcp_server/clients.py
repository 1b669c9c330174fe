"""Who asks to sign in: a client that registered here, or one whose id is the address of its metadata.

Anyone may register, so a registration grants nothing and its name proves nothing. No client has a secret:
PKCE ties a code to the one that asked.
"""

import asyncio
import re
import secrets
from collections.abc import Awaitable, Callable
from importlib import import_module
from urllib.parse import urlsplit

from pydantic import BaseModel, Field, ValidationError

from lookout.mcp_server.apps import plain_name
from lookout.store.database import Database
from lookout.system.errors import Refusal
from lookout.system.shapes import Shape, faults

UNUSED_KEPT = 200
_MOST_FETCHES = 4
_LOOPBACK = ("127.0.0.1", "localhost", "::1")
_URI = re.compile(r"[a-z][a-z0-9+.-]*:/[\w.~:/?\[\]@!$&'()*+,;=%-]{1,2000}", re.ASCII)
_BROWSERS_OWN = {"javascript", "vbscript", "data", "blob", "file", "filesystem", "about", "view-source"}


class Client(Shape):
    client: str
    name: str
    redirects: list[str]

    def redirects_to(self, uri: str) -> bool:
        """Exactly, except that a program on this computer listens on whichever port is free."""
        return is_safe_redirect(uri) and _any_port(uri) in map(_any_port, self.redirects)


class _Metadata(BaseModel, defer_build=True):
    client_id: str | None = None
    client_name: str | None = None
    redirect_uris: list[str] = Field(min_length=1, max_length=20)


def is_safe_redirect(uri: str) -> bool:
    """HTTPS, loopback, or an app's own scheme. The window goes to it, so it must never be a script."""
    try:
        parts = urlsplit(uri)
        if not _URI.fullmatch(uri) or "@" in parts.netloc or parts.port == 0:
            return False
    except ValueError:
        return False
    if parts.scheme == "http":
        return parts.hostname in _LOOPBACK
    return bool(parts.hostname) if parts.scheme == "https" else parts.scheme not in _BROWSERS_OWN


def _any_port(uri: str) -> str:
    return re.sub(r"^(http://(?:\[::1\]|[^/:?]+)):\d+", r"\1", uri)


async def _fetch_document(url: str) -> bytes:
    await asyncio.to_thread(import_module, "lookout.mcp_server.documents")
    from lookout.mcp_server.documents import fetch_document

    return await fetch_document(url)


class Clients:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._fetching = asyncio.Semaphore(_MOST_FETCHES)
        self.fetch: Callable[[str], Awaitable[bytes]] = _fetch_document

    def register(self, metadata: bytes) -> Client:
        client = _client(secrets.token_urlsafe(16), _read(metadata))
        with self._db.transaction():
            self._db.insert("app_clients", dict(client))
            self._db.run(
                "DELETE FROM app_clients WHERE rowid IN (SELECT rowid FROM app_clients"
                " WHERE client NOT IN (SELECT client FROM apps) ORDER BY rowid DESC LIMIT -1 OFFSET ?)",
                UNUSED_KEPT,
            )
        return client

    def is_known(self, id: str) -> bool:
        return "://" in id or self._db.one("SELECT 1 FROM app_clients WHERE client = ?", id) is not None

    async def get(self, id: str) -> Client:
        if "://" in id:
            return await self._described_at(id)
        if row := self._db.one("SELECT * FROM app_clients WHERE client = ?", id):
            return Client(**row)
        raise unknown_client()

    async def _described_at(self, url: str) -> Client:
        if self._fetching.locked():
            raise Refusal(
                "temporarily_unavailable", "Too many apps are signing in.", "Try again in a moment."
            )
        async with self._fetching:
            metadata = _read(await self.fetch(url))
        if metadata.client_id != url:
            raise Refusal(
                "invalid_client",
                "The app's metadata document has another `client_id` than its own address.",
                "Tell the app's makers.",
            )
        return _client(url, metadata)


def unknown_client() -> Refusal:
    return Refusal(
        "invalid_client",
        "This app is not registered with this Lookout.",
        "Remove Lookout from the app, and add it again.",
    )


def _read(metadata: bytes) -> _Metadata:
    try:
        return _Metadata.model_validate_json(metadata)
    except ValidationError as error:
        raise Refusal(
            "invalid_client_metadata",
            f"The app's metadata can't be used: {faults(error)}.",
            "It must be a JSON object with `client_name` and `redirect_uris`.",
        ) from None


def _client(id: str, metadata: _Metadata) -> Client:
    if not all(map(is_safe_redirect, metadata.redirect_uris)):
        raise Refusal(
            "invalid_redirect_uri",
            "One of the app's redirect URIs is not safe to send a code to.",
            "Use HTTPS, HTTP on loopback or the app's own scheme, with no fragment.",
        )
    return Client(client=id, name=plain_name(metadata.client_name or ""), redirects=metadata.redirect_uris)
