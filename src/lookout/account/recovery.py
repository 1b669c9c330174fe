"""The account key as text that a person can keep on paper and type back."""

import base64
import hashlib
import hmac
import re

from lookout.system.errors import Refusal

KEY_BYTES = 32
_LOOKALIKES = str.maketrans("018", "OIB")


def written(key: bytes) -> str:
    text = base64.b32encode(key + _check(key)).decode()
    return "-".join(text[at : at + 4] for at in range(0, len(text), 4))


def read(text: str) -> bytes:
    """Case, spaces, dashes and line breaks don't matter."""
    letters = re.sub(r"[^A-Z0-9]", "", text.upper()).translate(_LOOKALIKES)
    try:
        raw = base64.b32decode(letters)
    except ValueError:
        raw = b""
    key, check = raw[:KEY_BYTES], raw[KEY_BYTES:]
    if not hmac.compare_digest(check, _check(key)):
        raise Refusal(
            "bad_recovery_key",
            "That is not a recovery key: a character is wrong or missing.",
            "Check it against your copy. It has 14 groups of 4 letters and digits.",
        )
    return key


def _check(key: bytes) -> bytes:
    return hashlib.sha256(key).digest()[:3]
