"""The account is a key. A machine that stands alone has its own, and takes the others' when it joins them.

Earlier keys are kept, so that what was sealed before a change still opens.
"""

import os
from collections.abc import Callable, Sequence

from lookout.account import recovery
from lookout.account.sealing import derived, id_of, seal, sealed_with, unseal
from lookout.store.database import Database
from lookout.system.errors import Refusal
from lookout.vault.vault import Vault

_SLOT = "account/keys"


def new_key() -> bytes:
    return os.urandom(recovery.KEY_BYTES)


def derive_from_recovery_key(text: str, purpose: str) -> bytes:
    """What `derive` gave while that recovery key was the current one."""
    return derived(recovery.read(text), purpose)


def id_of_recovery_key(text: str) -> str:
    """What `key_id` was while that recovery key was the current one."""
    return id_of(recovery.read(text))


class AccountKeys:
    def __init__(self, db: Database, vault: Vault) -> None:
        self._db = db
        self._vault = vault
        self._keys: dict[str, bytes] = {}
        """By id, the current one last."""
        self.on_changed: list[Callable[[], None]] = []
        """Run once a new key is on disk."""

    async def ready(self) -> None:
        """Must have returned before anything else is used. Makes a key on first use."""
        await self._vault.unlock()
        if not self._keys:
            self._hold(self._stored() or self._store([new_key()]))

    @property
    def key_id(self) -> str:
        assert self._keys, "await ready() first"
        return next(reversed(self._keys))

    def seal(self, purpose: str, plain: bytes) -> bytes:
        return seal(self._keys[self.key_id], purpose, plain)

    def open(self, purpose: str, sealed: bytes) -> bytes:
        """Refuses with `unknown_key` or `altered`."""
        if not self.knows(sealed):
            raise Refusal(
                "unknown_key",
                "This was sealed with a key that this machine doesn't have.",
                "Open it on one of the machines of the account that sealed it.",
            )
        return unseal(self._keys[sealed_with(sealed)], purpose, sealed)

    def knows(self, sealed: bytes) -> bool:
        return sealed_with(sealed) in self._keys

    def had(self, key_id: str) -> bool:
        """Whether that is the current key or an earlier one."""
        return key_id in self._keys

    def is_current(self, sealed: bytes) -> bool:
        return sealed_with(sealed) == self.key_id

    def derive(self, purpose: str) -> bytes:
        """32 bytes that change whenever the key does."""
        return derived(self._keys[self.key_id], purpose)

    def recovery_key(self) -> str:
        return recovery.written(self._keys[self.key_id])

    def all(self) -> list[bytes]:
        """To hand to a machine that joins. The current one is last."""
        return list(self._keys.values())

    def adopt(self, keys: Sequence[bytes]) -> None:
        """Add keys, and make the last the current one, when the caller's transaction commits."""
        ring = self._store([*(key for key in self._stored() if key not in keys), *keys])
        self._db.after_commit(lambda: self._hold(ring))
        for hook in self.on_changed:
            self._db.after_commit(hook)

    def _stored(self) -> list[bytes]:
        return [bytes.fromhex(key) for key in (self._vault.get(_SLOT) or "").split()]

    def _store(self, ring: list[bytes]) -> list[bytes]:
        self._vault.put(_SLOT, "ACCOUNT_KEY", " ".join(key.hex() for key in ring))
        return ring

    def _hold(self, ring: list[bytes]) -> None:
        self._keys = {id_of(key): key for key in ring}
        self._vault.mask("RECOVERY_KEY", self.recovery_key())
