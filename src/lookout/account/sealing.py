"""Sealed bytes: the key's id, a salt, then AES-GCM under a key made for that one message."""

import hmac
import os

from lookout.system.errors import Refusal

_ID, _SALT = 8, 16
_NONCE = bytes(12)
"""No message key is used twice."""


def derived(key: bytes, purpose: str) -> bytes:
    return hmac.digest(key, b"derive " + purpose.encode(), "sha256")


def id_of(key: bytes) -> str:
    """Names a key without giving it away."""
    return hmac.digest(key, b"id", "sha256")[:_ID].hex()


def sealed_with(sealed: bytes) -> str:
    return sealed[:_ID].hex()


def seal(key: bytes, purpose: str, plain: bytes) -> bytes:
    from cryptography.hazmat.primitives.ciphers.aead import AESGCM

    head = bytes.fromhex(id_of(key)) + os.urandom(_SALT)
    return head + AESGCM(_message_key(key, head, purpose)).encrypt(_NONCE, plain, None)


def unseal(key: bytes, purpose: str, sealed: bytes) -> bytes:
    from cryptography.exceptions import InvalidTag
    from cryptography.hazmat.primitives.ciphers.aead import AESGCM

    head, body = sealed[: _ID + _SALT], sealed[_ID + _SALT :]
    try:
        return AESGCM(_message_key(key, head, purpose)).decrypt(_NONCE, body, None)
    except InvalidTag:
        raise Refusal(
            "altered",
            "Sealed data was cut short or changed after it was sealed.",
            "Get it again from where it came.",
        ) from None


def _message_key(key: bytes, head: bytes, purpose: str) -> bytes:
    return hmac.digest(key, b"seal " + bytes(head) + purpose.encode(), "sha256")
