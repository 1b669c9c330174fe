"""Values sealed with AES-GCM. Whatever the vault holds, the Redactor masks."""

import asyncio
import logging
import os
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from lookout.store.database import Database
from lookout.system.errors import Refusal
from lookout.system.redactor import SHORTEST, Redactor
from lookout.vault.encodings import forms_of
from lookout.vault.key import vault_key

if TYPE_CHECKING:
    from cryptography.hazmat.primitives.ciphers.aead import AESGCM

logger = logging.getLogger(__name__)
NONCE = 12
KEYRING_PATIENCE = 5
LATEST_MASKED = 4


def _cipher(home: Path) -> "AESGCM":
    from cryptography.hazmat.primitives.ciphers.aead import AESGCM

    return AESGCM(vault_key(home))


class Vault:
    def __init__(self, db: Database, home: Path, redactor: Redactor) -> None:
        self._db = db
        self._home = home
        self._redactor = redactor
        self._cipher: AESGCM | None = None
        self._unlocking = asyncio.Lock()
        self._latest: dict[str, list[str]] = {}
        self.on_changed: list[Callable[[], None]] = []

    async def start(self) -> None:
        """Teach the Redactor what is stored. A locked keyring doesn't stop the host."""
        try:
            if self._db.one("SELECT 1 FROM vault LIMIT 1"):
                await asyncio.wait_for(self.unlock(), KEYRING_PATIENCE)
        except TimeoutError:
            logger.warning("The keyring gave no answer, so the vault stays locked until a key is needed")
        except Refusal as refusal:
            logger.warning("%s", refusal.message)

    @property
    def is_unlocked(self) -> bool:
        return self._cipher is not None

    async def unlock(self) -> None:
        """Must have returned before `put` or `get`."""
        async with self._unlocking:
            if self._cipher is None:
                self._cipher = await asyncio.to_thread(_cipher, self._home)
                rows = self._db.all("SELECT slot, name FROM vault WHERE name != ''")
                self._mask_all({value: name for slot, name in rows if (value := self.get(slot))})

    def mask(self, name: str, value: str) -> None:
        """Mask a value that is kept elsewhere, such as a key from the environment."""
        self._mask_all({value: name})

    def mask_latest(self, series: str, name: str, value: str) -> None:
        """Mask one of a series of short-lived tokens. Only the last few stay masked, so that memory stays level."""
        latest = self._latest.setdefault(series, [])
        if value not in latest:
            latest.append(value)
            if len(latest) > LATEST_MASKED:
                self._redactor.drop(forms_of(latest.pop(0)))
            self.mask(name, value)

    def _mask_all(self, names_by_value: dict[str, str]) -> None:
        long_enough = {value: name for value, name in names_by_value.items() if len(value) >= SHORTEST}
        self._redactor.add({form: name for value, name in long_enough.items() for form in forms_of(value)})

    def put(self, slot: str, name: str | None, value: str, *, agent: str | None = None) -> None:
        """Store `value` under `slot`. Output shows it as `[secret:<name>]`. A record whose secrets are each
        stored too has no name, and no mask."""
        assert self._cipher, "unlock the vault first"
        nonce = os.urandom(NONCE)
        sealed = nonce + self._cipher.encrypt(nonce, value.encode(), slot.encode())
        row = {"slot": slot, "name": name or "", "sealed": sealed, "agent": agent}
        self._db.insert("vault", row, replace=True)
        if name:
            self.mask(name, value)
        self._changed()

    def get(self, slot: str) -> str | None:
        """The value; None if there is none, or if it was sealed with a key that is gone."""
        from cryptography.exceptions import InvalidTag

        assert self._cipher, "unlock the vault first"
        sealed = self._db.value("SELECT sealed FROM vault WHERE slot = ?", slot)
        try:
            return (
                self._cipher.decrypt(sealed[:NONCE], sealed[NONCE:], slot.encode()).decode()
                if sealed
                else None
            )
        except InvalidTag:
            return None

    def remove(self, slot: str) -> None:
        self._db.run("DELETE FROM vault WHERE slot = ?", slot)
        self._changed()

    def _changed(self) -> None:
        for listener in self.on_changed:
            self._db.after_commit(listener)
