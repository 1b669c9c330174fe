"""What a connection proves itself with. A saved key is in charge, then the connector's own client, then a sign-in."""

import asyncio
from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING

from lookout.connectors.auth.clients import Clients
from lookout.connectors.auth.identity import Identities
from lookout.connectors.auth.sign_ins import SignIns
from lookout.connectors.auth.signing_keys import SigningKeys
from lookout.connectors.connector import ToolCall
from lookout.connectors.seams import Challenge, Credentials, NeedsSignIn, Remote, Stamp
from lookout.system.errors import Refusal
from lookout.vault.vault import Vault

if TYPE_CHECKING:
    import httpx2

    from lookout.connectors.auth.browser import BrowserSignIn
    from lookout.connectors.auth.own_client import OwnClientSignIn


@dataclass(frozen=True)
class Flows:
    browser: "BrowserSignIn"
    own_client: "OwnClientSignIn"


class Proofs(Credentials):
    def __init__(
        self, vault: Vault, sign_ins: SignIns, clients: Clients, keys: SigningKeys, identities: Identities
    ) -> None:
        self._vault = vault
        self._sign_ins = sign_ins
        self._clients = clients
        self._keys = keys
        self._identities = identities
        self._flows: Flows | None = None

    async def flows(self) -> Flows:
        """Loads the SDK, off the event loop."""
        if self._flows is None:
            await asyncio.to_thread(
                lambda: [import_module(name) for name in ("jwt", f"{__package__}.own_client")]
            )
            from lookout.connectors.auth.browser import BrowserSignIn
            from lookout.connectors.auth.own_client import OwnClientSignIn
            from lookout.connectors.auth.stores import TokenStore

            store = TokenStore(self._vault, self._sign_ins)
            self._flows = self._flows or Flows(
                BrowserSignIn(store, self._sign_ins), OwnClientSignIn(store, self._clients, self._keys)
            )
        return self._flows

    async def unlocked(self) -> Flows:
        await self._vault.unlock()
        return await self.flows()

    async def auth(self, remote: Remote) -> "httpx2.Auth | None":
        if remote.keyed:
            return None
        if client := self._clients.of(remote.connector, remote.agent):
            return await (await self.unlocked()).own_client.auth(remote, client)
        if self._sign_ins.has(remote.connector):
            return (await self.unlocked()).browser.auth(remote.connector, remote.url)
        return None

    async def refused(self, remote: Remote, challenge: Challenge) -> NeedsSignIn:
        connector, entry = remote.connector, remote.connector.entry
        said = f" It said: {challenge.words}" if challenge.words else ""
        if (
            entry.identity == "signed"
            and challenge.status == 403
            and "insufficient_scope" not in challenge.authenticate
        ):
            return NeedsSignIn("client", f"The server refused the signed call.{said}")
        if remote.keyed:
            return NeedsSignIn("key", f"The server refused its key.{said}")
        if entry.auth:
            return NeedsSignIn("client", f"The server refused its client.{said}")
        try:
            browser = (await self.flows()).browser
            if await browser.is_offered(connector, remote.url, challenge.status, challenge.authenticate):
                return NeedsSignIn("browser", "The server asks you to sign in.")
        except Refusal as refusal:
            return NeedsSignIn("key", f"{refusal.message} {refusal.next}")
        if self._sign_ins.has(connector):
            return NeedsSignIn("browser", f"The server doesn't allow that with your sign-in.{said}")
        if entry.identity == "signed" and self._keys.find(connector, remote.agent):
            return NeedsSignIn("client", f"The server refused the signed call.{said}")
        return NeedsSignIn("key", f"The server offers no sign-in: it takes an API key.{said}")

    async def stamp(self, call: ToolCall) -> Stamp:
        entry = call.connector.entry
        if entry.identity == "off":
            return Stamp()
        if entry.identity == "on" or not entry.url:
            return self._identities.plain(call)
        await self.unlocked()
        return self._identities.signed(call, entry.url)
