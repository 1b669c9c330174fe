"""Signing in and out, a connector's own client, and its signing keys."""

from contextlib import suppress
from typing import Annotated

from pydantic import Field, StringConstraints

from lookout.connectors.auth.clients import Client, Clients
from lookout.connectors.auth.credentials import Proofs
from lookout.connectors.auth.returns import Returns, SignInStarted
from lookout.connectors.auth.sign_ins import SignIns
from lookout.connectors.auth.signing_keys import PublicKey, SigningKeys
from lookout.connectors.connector import ClientAuth, Connector, Identity
from lookout.connectors.directory import Directory, Scope
from lookout.connectors.editing import Editing
from lookout.connectors.keys import Keys
from lookout.connectors.operations.inputs import Lookup, OneConnector
from lookout.connectors.pool import Pool
from lookout.connectors.testing import Testing
from lookout.operations.caller import ONLY_YOU, Caller
from lookout.operations.definition import Commit, operation
from lookout.store.events import Events
from lookout.system.errors import Refusal
from lookout.system.shapes import Shape

Trimmed = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=500)]


class SignInConnector(OneConnector):
    origin: str | None = Field(None, description="The address that the window is on. Loopback by default.")
    client_id: Trimmed | None = Field(None, description="For a server that lets no app register itself.")
    client_secret: Trimmed | None = None


class SaveClient(OneConnector):
    client_id: Trimmed | None = Field(description="Null removes the client.")
    scope: str | None = Field(None, max_length=2000)
    alone: bool = Field(False, description="Only for `agent`, on a shared connector that has a client.")


class Granted(Shape):
    issuer: str
    scopes: list[str]


class ConnectorCredentials(Shape):
    identity: Identity
    keyed: bool = Field(description="A saved key is in charge of any sign-in.")
    sign_in: Granted | None
    client: Client | None
    key: PublicKey | None


class SignedOut(Shape):
    revoked: bool


class AuthOperations:
    def __init__(
        self,
        lookup: Lookup,
        directory: Directory,
        keys: Keys,
        pool: Pool,
        proofs: Proofs,
        sign_ins: SignIns,
        testing: Testing,
        returns: Returns,
        events: Events,
        editing: Editing,
        clients: Clients,
        signing: SigningKeys,
    ) -> None:
        self._lookup = lookup
        self._testing = testing
        self._directory = directory
        self._keys = keys
        self._pool = pool
        self._returns = returns
        self._proofs = proofs
        self._sign_ins = sign_ins
        self._events = events
        self._editing = editing
        self._clients = clients
        self._signing = signing

    @operation(ONLY_YOU, receipt=False)
    async def sign_in_connector(self, caller: Caller, given: SignInConnector) -> SignInStarted:
        """Start a browser sign-in to a remote connector. Only now is Lookout named to its server's sign-in."""
        connector, scope = await self._remote(caller, given)
        self._directory.check_trusted(connector)
        if connector.entry.auth:
            raise Refusal(
                "has_client", f"{connector.name} signs in as its own client.", "Remove its client first."
            )
        if given.client_secret and not given.client_id:
            raise Refusal("invalid_input", "A client secret needs its client ID.", "Give both.")
        redirect_uri = self._returns.redirect_uri(given.origin)
        client = (given.client_id, given.client_secret) if given.client_id else None
        browser = (await self._proofs.unlocked()).browser
        url, finish = await browser.start(connector, self._keys.url_of(connector), redirect_uri, client)

        async def finished(address: str) -> str:
            words = await finish(address)
            self._pool.reset(connector.key)
            with suppress(Refusal):  # It was removed, or changed, meanwhile.
                await self._testing.test(self._directory.get(connector.key), scope.agent, scope.project)
            return f"{words} Its saved key stays in charge." if self._keys.keyed(connector) else words

        return self._returns.expect(connector.key, url, finished)

    @operation(ONLY_YOU)
    async def sign_out_connector(self, caller: Caller, given: OneConnector) -> Commit[SignedOut]:
        """Forget a connector's browser sign-in, and have its server revoke it."""
        connector, _ = await self._remote(caller, given)
        self._returns.abandon(connector.key, "You signed out.")
        revoked = False
        if self._sign_ins.has(connector):
            revoked = await (await self._proofs.unlocked()).browser.revoke(
                connector, self._keys.url_of(connector)
            )

        def commit() -> SignedOut:
            self._sign_ins.forget(connector.key)
            self._pool.reset(connector.key)
            return SignedOut(revoked=revoked)

        return commit

    @operation(ONLY_YOU, reads=True)
    async def connector_credentials(self, caller: Caller, given: OneConnector) -> ConnectorCredentials:
        """What a connector signs in with. No token or private key is in it."""
        connector, scope = await self._lookup.one(caller, given)
        found = self._described(connector, scope.with_owner(connector).agent)
        if self._sign_ins.has(connector):
            browser = (await self._proofs.unlocked()).browser
            if granted := await browser.granted(connector, self._keys.url_of(connector)):
                found.sign_in = Granted(issuer=granted[0], scopes=granted[1])
        return found

    @operation(ONLY_YOU)
    async def connector_public_key(self, caller: Caller, given: OneConnector) -> Commit[PublicKey]:
        """The public half of a connector's signing key, which is made if there is none. It is the agent's, if one
        is named, and else the one for the chats that no agent owns."""
        connector, scope = await self._remote(caller, given)
        await self._proofs.unlocked()

        def commit() -> PublicKey:
            self._events.changed("connectors")
            return self._signing.public(connector, scope.with_owner(connector).agent)

        return commit

    @operation(ONLY_YOU)
    async def rotate_connector_key(self, caller: Caller, given: OneConnector) -> Commit[PublicKey]:
        """Replace a connector's signing key. Its server has to register the new one."""
        connector, scope = await self._remote(caller, given)
        await self._proofs.unlocked()

        def commit() -> PublicKey:
            self._pool.reset(connector.key)
            self._events.changed("connectors")
            return self._signing.rotate(connector, scope.with_owner(connector).agent)

        return commit

    @operation(ONLY_YOU)
    async def save_connector_client(self, caller: Caller, given: SaveClient) -> Commit[ConnectorCredentials]:
        """Have a connector sign in as its own client, pinned to the issuer that its server names now."""
        connector, scope = await self._remote(caller, given)
        self._directory.check_trusted(connector)
        agent, client = scope.with_owner(connector).agent, None
        if given.alone and not (agent and connector.entry.auth):
            raise Refusal(
                "invalid_input",
                "A client for one agent alone needs that agent, and a connector that has a client already.",
                "Save the connector's client first, then name the agent.",
            )
        if given.client_id:
            own_client = (await self._proofs.unlocked()).own_client
            client = Client(
                client_id=given.client_id,
                scope=" ".join((given.scope or "").split()) or None,
                issuer=await own_client.issuer_of(self._keys.url_of(connector)),
                agent=agent if given.alone else None,
            )

        def commit() -> ConnectorCredentials:
            if client:
                self._clients.pin(connector, client)
                self._signing.public(connector, agent)
            elif given.alone:
                self._clients.remove(connector, str(agent))
            else:
                self._clients.forget(connector.key)
            if not given.alone:
                auth = ClientAuth(client_id=client.client_id, scope=client.scope) if client else None
                self._editing.change(connector, auth=auth)
            self._pool.reset(connector.key)
            self._events.changed("connectors")
            return self._described(self._directory.get(connector.key), agent)

        return commit

    def _described(self, connector: Connector, agent: str | None) -> ConnectorCredentials:
        return ConnectorCredentials(
            identity=connector.entry.identity,
            keyed=self._keys.keyed(connector),
            sign_in=None,
            client=self._clients.of(connector, agent),
            key=self._signing.find(connector, agent),
        )

    async def _remote(self, caller: Caller, given: OneConnector) -> tuple[Connector, Scope]:
        connector, scope = await self._lookup.one(caller, given)
        if connector.transport != "http":
            raise Refusal(
                "not_remote",
                f"{connector.name} has no remote URL to sign in to.",
                "A local command takes variables.",
            )
        return connector, scope
