"""Signing in as the connector's own client: client credentials, proved by a signed assertion (RFC 7523)."""

from functools import partial

import httpx2
from mcp.client.oauth import (
    AuthContext,
    Challenge,
    OAuthApp,
    OAuthError,
    OAuthUnavailableError,
    RegisteredClient,
    ServerSettings,
    client_credentials,
)

from lookout.connectors.auth.bearer import Bearer
from lookout.connectors.auth.browser import CLIENT_NAME
from lookout.connectors.auth.clients import Client, Clients
from lookout.connectors.auth.discovery import Steps, server_of
from lookout.connectors.auth.failures import refusal_of, words_of
from lookout.connectors.auth.signing_keys import SigningKeys
from lookout.connectors.auth.stores import TokenStore
from lookout.connectors.seams import NeedsSignIn, Remote
from lookout.system.errors import Refusal
from lookout.system.ids import new_id


class OwnClientSignIn:
    def __init__(self, store: TokenStore, clients: Clients, keys: SigningKeys) -> None:
        self._store = store
        self._clients = clients
        self._keys = keys
        self._rounds: dict[str, str] = {}

    async def auth(self, remote: Remote, client: Client) -> httpx2.Auth:
        """The vault must be unlocked. A client that came from a file is pinned to the first issuer that it meets."""
        connector, agent = remote.connector, remote.agent
        kid = self._keys.public(connector, agent).kid
        if not (issuer := client.issuer):
            issuer = await self.issuer_of(remote.url)
            self._clients.pin(connector, client.model_copy(update={"issuer": issuer}))

        async def assertion(audience: str) -> str:
            claims = {"iss": client.client_id, "sub": client.client_id, "aud": audience}
            return self._keys.sign(connector, agent, "JWT", claims).jwt

        async def settings(_: AuthContext) -> ServerSettings:
            registered = RegisteredClient(
                issuer=issuer, client_id=client.client_id, assertion_provider=assertion
            )
            return ServerSettings(
                client=registered, grant=client_credentials, scopes=(client.scope or "").split()
            )

        app = OAuthApp(CLIENT_NAME, store=self._store, server_settings=settings, steps=Steps())
        account = f"{kid}/{self._rounds.get(connector.key, '')}"
        return Bearer(
            app.auth(remote.url, user_id=connector.key, account=account),
            partial(self._explain, remote, issuer),
        )

    async def issuer_of(self, url: str) -> str:
        try:
            return (await server_of(url)).issuer
        except OAuthError as error:
            if error.reason == "metadata_not_found":
                raise Refusal(
                    "no_issuer",
                    "The server names no issuer to sign in to.",
                    "Check its URL, or remove the client.",
                ) from None
            raise refusal_of(error) from None

    def _explain(
        self, remote: Remote, issuer: str, error: OAuthError, challenge: Challenge | None, words: str
    ) -> Exception:
        # The SDK would answer the next try from memory, though the user may have just registered the key.
        self._rounds[remote.connector.key] = new_id()
        if isinstance(error, OAuthUnavailableError) or error.reason in ("wrong_server", "interrupted"):
            return refusal_of(error)
        if error.reason == "issuer_not_listed":
            return NeedsSignIn(
                "client",
                f"The server no longer names {issuer} as its issuer. If you expected that, save the client again.",
            )
        if error.reason == "scope_not_granted" and challenge:
            wanted = " ".join(challenge.scopes)[:300]
            return NeedsSignIn("client", f"The server wants a scope that the client lacks. {words or wanted}")
        if words := words_of(error) or words:
            return NeedsSignIn("client", f"The server refused its client. It said: {words}")
        return NeedsSignIn("client", refusal_of(error).message)
