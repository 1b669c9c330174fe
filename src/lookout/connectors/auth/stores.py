"""Where the SDK keeps its state: sign-ins in the vault, and what is short-lived or can be had again in memory."""

import json

from mcp.client.oauth import InMemoryOAuthStore, StoreKey

from lookout.connectors.auth.sign_ins import MASK, SignIns
from lookout.vault.vault import Vault


class TokenStore(InMemoryOAuthStore):
    """The SDK's `user_id` is a connector's key, and its `account` the connector's binding."""

    def __init__(self, vault: Vault, sign_ins: SignIns) -> None:
        super().__init__()
        self._vault = vault
        self._sign_ins = sign_ins

    async def get(self, key: StoreKey) -> str | None:
        return self._tokens(key) if key.kind == "tokens" else await super().get(key)

    async def compare_and_set(
        self, key: StoreKey, expected: str | None, value: str | None, ttl: int | None
    ) -> bool:
        if key.kind != "tokens":
            if key.kind == "grant_tokens" and (tokens := json.loads(value or "{}").get("tokens")):
                self._vault.mask_latest(str(key), MASK, tokens["access_token"])
            return await super().compare_and_set(key, expected, value, ttl)
        if self._tokens(key) != expected:
            return False
        sign_in = self._sign_ins.read(*_owner(key)).model_copy(update={"tokens": value})
        had, lock = (json.loads(each or "{}").get("lock") for each in (expected, value))
        lock_everywhere = self._sign_ins.lock_everywhere if lock and lock != had else None
        if lock_everywhere and (taken := await lock_everywhere(*_owner(key), sign_in)) is not None:
            return taken
        self._sign_ins.write(*_owner(key), sign_in)
        return True

    def _tokens(self, key: StoreKey) -> str | None:
        assert key.context
        tokens = self._sign_ins.read(*_owner(key)).tokens
        # A secret in the URL may have changed, which the binding doesn't see.
        return (
            tokens
            if tokens and json.loads(tokens)["context"]["server_url"] == key.context.server_url
            else None
        )


def _owner(key: StoreKey) -> tuple[str, str]:
    assert key.context and key.context.account
    return key.context.user_id, key.context.account
