"""Signing in to a connector in a browser, by MCP authorization. The vault must be unlocked."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

import httpx2
from mcp.client.oauth import (
    AuthContext,
    AuthorizationRequiredError,
    Challenge,
    OAuthApp,
    OAuthError,
    OAuthUnavailableError,
    RegisteredClient,
    ServerSettings,
    UserAuth,
)

from lookout.connectors.auth.bearer import Bearer
from lookout.connectors.auth.discovery import Steps, is_published, server_of
from lookout.connectors.auth.failures import refusal_of, words_of
from lookout.connectors.auth.returns import Finish
from lookout.connectors.auth.sign_ins import OwnClient, SignIns
from lookout.connectors.auth.stores import TokenStore
from lookout.connectors.connector import Connector
from lookout.connectors.seams import NeedsSignIn

CLIENT_NAME = "Lookout"
_SESSION = "you"
"""Only the user can start a sign-in, and may finish it in any browser."""


class BrowserSignIn:
    def __init__(self, store: TokenStore, sign_ins: SignIns) -> None:
        self._sign_ins = sign_ins
        self._app = OAuthApp(CLIENT_NAME, store=store, server_settings=self._settings, steps=Steps())
        self._challenges: dict[str, Challenge] = {}
        """What each connector's server last asked for, which the next sign-in requests."""

    def auth(self, connector: Connector, url: str) -> httpx2.Auth:
        return Bearer(self._tokens(connector, url), partial(self._explain, connector))

    async def is_offered(self, connector: Connector, url: str, status: int, authenticate: str) -> bool:
        """Reads what the server publishes, without a word of who asks. Raises a `Refusal` if that is faulty."""
        answer = httpx2.Response(status, headers={b"WWW-Authenticate": authenticate.encode(errors="replace")})
        if not (challenge := Challenge.from_response(answer, url)):
            return False
        self._challenges[connector.key] = challenge
        try:
            server = await server_of(url, challenge)
        except OAuthError as error:
            if not challenge.resource_metadata_url:
                return False
            if isinstance(error, OAuthUnavailableError):
                return True
            raise refusal_of(error) from None
        return is_published(server)

    async def start(
        self, connector: Connector, url: str, redirect_uri: str, client: tuple[str, str | None] | None
    ) -> tuple[str, Finish]:
        """The page to open, and what finishes the sign-in. `client` is an ID and a secret of the user's own."""
        challenge = self._challenges.get(connector.key)
        challenge = challenge if challenge and challenge.server_url == url else None
        with refusing():
            await self._choose_client(connector, url, challenge, client)
            asked = await self._tokens(connector, url).start_authorization(
                challenge, session_id=_SESSION, redirect_uri=f"{redirect_uri}/{{issuer_hash}}"
            )
        return asked.url, partial(self._finish, connector)

    async def granted(self, connector: Connector, url: str) -> tuple[str, list[str]] | None:
        """The issuer and the scopes of a sign-in that still stands."""
        with refusing():
            auth = self._tokens(connector, url)
            tokens, status = await auth.get_tokens(), await auth.status()
        if tokens is None or status.state != "authorized":
            return None
        return tokens.authorization_server.issuer, list(tokens.scopes)

    async def revoke(self, connector: Connector, url: str) -> bool:
        self._challenges.pop(connector.key, None)
        with refusing():
            return await self._tokens(connector, url).delete_tokens()

    async def _choose_client(
        self,
        connector: Connector,
        url: str,
        challenge: Challenge | None,
        given: tuple[str, str | None] | None,
    ) -> None:
        """A client is kept with its issuer, and dropped once the server names another."""
        if not (given or self._sign_ins.read(connector.key, connector.binding).client):
            return
        issuer = (await server_of(url, challenge)).issuer
        sign_in = self._sign_ins.read(connector.key, connector.binding)
        client = OwnClient(issuer=issuer, client_id=given[0], secret=given[1]) if given else sign_in.client
        kept = client if client and client.issuer == issuer else None
        self._sign_ins.write(connector.key, connector.binding, sign_in.model_copy(update={"client": kept}))

    async def _finish(self, connector: Connector, address: str) -> str:
        with refusing():
            await self._app.finish_authorization(address, user_id=connector.key, session_id=_SESSION)
        self._challenges.pop(connector.key, None)
        return f"Signed in to {connector.name}."

    def _tokens(self, connector: Connector, url: str) -> UserAuth:
        return self._app.auth(url, user_id=connector.key, account=connector.binding)

    async def _settings(self, context: AuthContext) -> ServerSettings | None:
        if not (own := self._sign_ins.read(context.user_id, str(context.account)).client):
            return None
        return ServerSettings(
            client=RegisteredClient(issuer=own.issuer, client_id=own.client_id, client_secret=own.secret)
        )

    def _explain(
        self, connector: Connector, error: OAuthError, challenge: Challenge | None, words: str
    ) -> Exception:
        if challenge:
            self._challenges[connector.key] = challenge
        if isinstance(error, OAuthUnavailableError) or error.reason in ("wrong_server", "interrupted"):
            return refusal_of(error)
        if challenge and challenge.insufficient_scope:
            scopes = f": {', '.join(challenge.scopes)[:300]}" if challenge.scopes else ""
            return NeedsSignIn("browser", f"The server wants more access than you allowed{scopes}.")
        if isinstance(error, AuthorizationRequiredError) and error.reason == "no_tokens":
            return NeedsSignIn("browser", "The server asks you to sign in.")
        said = f" It said: {words}" if (words := words_of(error) or words) else ""
        return NeedsSignIn("browser", f"The server no longer takes your sign-in.{said}")


@contextmanager
def refusing() -> Iterator[None]:
    try:
        yield
    except OAuthError as error:
        raise refusal_of(error) from None
