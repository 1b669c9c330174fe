"""A sign-in on its way: the app's request, the user's answer, and the code that the app trades for tokens.

None of it is stored. It lasts minutes, and after a restart the app asks again.
"""

import base64
import hashlib
import re
import secrets
from collections.abc import Mapping
from dataclasses import dataclass
from urllib.parse import urlencode

from lookout.mcp_server.apps import Apps
from lookout.mcp_server.clients import Client, Clients
from lookout.mcp_server.tokens import Tokens, check_resource, digest, invalid_grant
from lookout.system.clock import Clock
from lookout.system.errors import Refusal
from lookout.system.shapes import Json

LIFE = 600
_MOST_WAITING = 100
_LONGEST_STATE = 4000


@dataclass(frozen=True)
class Asked:
    client: Client
    redirect: str
    state: str | None
    challenge: str
    issuer: str
    expires: float

    @property
    def resource(self) -> str:
        return f"{self.issuer}/mcp"

    def way_back(self, **outcome: str) -> str:
        state = {} if self.state is None else {"state": self.state}
        query = urlencode({**outcome, **state, "iss": self.issuer})
        return f"{self.redirect}{'&' if '?' in self.redirect else '?'}{query}"


@dataclass(frozen=True)
class _Code:
    asked: Asked
    app: str
    expires: float


class Consents:
    def __init__(self, clock: Clock, apps: Apps, clients: Clients, tokens: Tokens) -> None:
        self._clock = clock
        self._apps = apps
        self._clients = clients
        self._tokens = tokens
        self._waiting: dict[str, Asked] = {}
        self._codes: dict[str, _Code] = {}

    async def ask(self, query: Mapping[str, str], issuer: str) -> str:
        """Check an authorization request. Returns the id under which it waits for the user."""
        challenge, state = query.get("code_challenge", ""), query.get("state")
        if query.get("response_type") != "code" or len(state or "") > _LONGEST_STATE:
            raise _invalid("`response_type` must be `code`, and `state` short")
        if query.get("code_challenge_method") != "S256" or not re.fullmatch(
            r"[\w-]{43}", challenge, re.ASCII
        ):
            raise _invalid("it needs PKCE with S256")
        check_resource(query.get("resource"), f"{issuer}/mcp")
        client = await self._clients.get(query.get("client_id", ""))
        redirect = query.get("redirect_uri") or (client.redirects[0] if len(client.redirects) == 1 else "")
        if not client.redirects_to(redirect):
            raise _invalid("its `redirect_uri` is not one that the app registered")
        if len(self._waiting) >= _MOST_WAITING:
            del self._waiting[next(iter(self._waiting))]
        id = secrets.token_urlsafe(16)
        self._waiting[id] = Asked(client, redirect, state, challenge, issuer, self._clock.now() + LIFE)
        return id

    def get(self, id: str) -> Asked:
        asked = self._waiting.get(id)
        if not asked or asked.expires <= self._clock.now():
            raise Refusal(
                "unknown_request",
                "This request has been answered, or has expired.",
                "Start the sign-in again from the app.",
            )
        return asked

    def deny(self, id: str) -> str:
        self.get(id)
        return self._waiting.pop(id).way_back(error="access_denied")

    def allow(self, id: str, *, adds_projects: bool) -> str:
        """Returns where the browser goes next. An app that signs in again keeps its name and its tools."""
        asked, code, now = self.get(id), secrets.token_urlsafe(32), self._clock.now()
        app = self._apps.ensure("http", asked.client.client, asked.client.name)
        self._apps.change(app, adds_projects=adds_projects)
        self._codes = {key: each for key, each in self._codes.items() if each.expires > now}
        self._codes[digest(code)] = _Code(self._waiting.pop(id), app.app, now + LIFE)
        return asked.way_back(code=code)

    def exchange(self, form: Mapping[str, str]) -> Json:
        """A code is spent by the first try, right or wrong."""
        code = self._codes.pop(digest(form.get("code", "")), None)
        app = self._apps.find(code.app) if code else None
        if not code or not app or code.expires <= self._clock.now() or app.client != form.get("client_id"):
            raise invalid_grant("This code has been used, has expired, or is another app's.")
        hashed = hashlib.sha256(form.get("code_verifier", "").encode()).digest()
        if base64.urlsafe_b64encode(hashed).decode().rstrip("=") != code.asked.challenge:
            raise invalid_grant("The `code_verifier` doesn't match the challenge.")
        if form.get("redirect_uri", code.asked.redirect) != code.asked.redirect:
            raise invalid_grant("The `redirect_uri` is not the one that the code was sent to.")
        check_resource(form.get("resource"), code.asked.resource)
        return self._tokens.issue(app, code.asked.resource)


def _invalid(cause: str) -> Refusal:
    return Refusal(
        "invalid_request",
        f"The app's sign-in request can't be used: {cause}.",
        "Update the app, and try again.",
    )
