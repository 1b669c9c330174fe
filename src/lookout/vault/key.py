"""The key that seals the vault: in the system's keyring where there is one, else in a private file.

`vault.key` always exists once a key does. It holds the key, or the name of its keyring item.
"""

import logging
import os
from pathlib import Path

from lookout.system.errors import Refusal
from lookout.system.ids import new_id
from lookout.system.text import write_atomically

logger = logging.getLogger(__name__)
SERVICE = "Lookout"
IN_KEYRING = "keyring:"


def vault_key(home: Path) -> bytes:
    """The key, made on first use. A keyring can block, so call this off the event loop."""
    path = home / "vault.key"
    if not path.exists():
        key = os.urandom(32)
        write_atomically(path, (_put_in_keyring(key) or key.hex()).encode(), mode=0o600)
        return key
    held = path.read_text(errors="replace").strip()
    try:
        if held.startswith(IN_KEYRING):
            import keyring

            held = keyring.get_password(SERVICE, held.removeprefix(IN_KEYRING)) or ""
        if len(key := bytes.fromhex(held)) != 32:
            raise ValueError("no key was found")
    except Exception as error:
        raise Refusal(
            "vault_locked",
            f"The vault's key, named in {path}, can't be read: {error}.",
            "Unlock the system's keyring, then try again.",
        ) from error
    return key


def _put_in_keyring(key: bytes) -> str | None:
    import keyring

    item = new_id()
    try:
        keyring.set_password(SERVICE, item, key.hex())
        return IN_KEYRING + item if keyring.get_password(SERVICE, item) == key.hex() else None
    except Exception as error:  # Each backend has errors of its own.
        logger.info("No keyring to use (%s); the vault's key goes in a private file", type(error).__name__)
        return None
