"""Who sent an event: Standard Webhooks signatures (`v1`, `v1a`, `v2a`), and GitHub's own."""

import base64
import hashlib
import hmac
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass

from lookout.system.errors import Refusal

TOLERANCE = 300
_SECRET, _PUBLIC = "whsec_", "whpk_"
_DER_ED25519 = bytes.fromhex("302a300506032b6570032100")
_MOST_SIGNATURES, _LONGEST_ID = 10, 256


@dataclass(frozen=True)
class Keys:
    """What an endpoint takes as proof."""

    endpoint: str
    secrets: tuple[str, ...] = ()
    public_key: str | None = None


def new_secret() -> str:
    return _SECRET + base64.b64encode(os.urandom(32)).decode()


def checked_public_key(written: str) -> str:
    text = "".join(written.split())
    raw = _decoded(text.removeprefix(_PUBLIC)) if text.startswith(_PUBLIC) else b""
    raw = raw.removeprefix(_DER_ED25519)
    if len(raw) != 32:
        cause = "a private key" if text.startswith(("whsk_", _SECRET)) else "not an Ed25519 public key"
        raise Refusal(
            "invalid_key", f"That is {cause}.", "Paste the sender's public key: whpk_ and 32 bytes in base64."
        )
    return _PUBLIC + base64.b64encode(raw).decode()


def verified_id(headers: Mapping[str, str], body: bytes, keys: Keys, now: float) -> str:
    """The event's id, if one of `keys` signed it. Header names are in lower case."""
    if "x-hub-signature-256" in headers and "webhook-signature" not in headers:
        id, signature = _required(headers, "x-github-delivery", "x-hub-signature-256")
        digests = (hmac.new(secret.encode(), body, "sha256").hexdigest() for secret in keys.secrets)
        genuine = any(
            hmac.compare_digest(f"sha256={digest}".encode(), _bytes(signature)) for digest in digests
        )
    else:
        id, timestamp, signatures = _required(headers, "webhook-id", "webhook-timestamp", "webhook-signature")
        _check_time(timestamp, now)
        signed = _bytes(f"{id}.{timestamp}.") + body
        genuine = any(_signs(each, signed, keys) for each in signatures.split()[:_MOST_SIGNATURES])
    if not genuine:
        raise Refusal(
            "bad_signature",
            "No signature matches.",
            "Sign the body exactly as it is sent, with this routine's current secret or its key.",
        )
    return id


def _required(headers: Mapping[str, str], *names: str) -> list[str]:
    values = [headers.get(name, "").strip() for name in names]
    if missing := [name for name, value in zip(names, values, strict=True) if not value]:
        next = "Send it in the Standard Webhooks format, or from GitHub with a secret set."
        raise Refusal("missing_headers", f"These headers are missing: {', '.join(missing)}.", next)
    if len(values[0]) > _LONGEST_ID:
        raise Refusal(
            "missing_headers", f"{names[0]} is over {_LONGEST_ID} characters.", "Send a shorter id."
        )
    return values


def _check_time(timestamp: str, now: float) -> None:
    if not re.fullmatch(r"[0-9]{1,15}", timestamp) or abs(int(timestamp) - now) > TOLERANCE:
        raise Refusal(
            "bad_signature",
            f"webhook-timestamp is not within {TOLERANCE // 60} minutes of now, in seconds since 1970.",
            "Sign each attempt afresh, and check the sender's clock.",
        )


def _signs(signature: str, signed: bytes, keys: Keys) -> bool:
    version, _, encoded = signature.partition(",")
    given = _decoded(encoded)
    if version == "v1":
        secrets = (_decoded(secret.removeprefix(_SECRET)) for secret in keys.secrets)
        return any(hmac.compare_digest(hmac.digest(secret, signed, "sha256"), given) for secret in secrets)
    if version not in ("v1a", "v2a") or not keys.public_key:
        return False
    from cryptography.exceptions import InvalidSignature
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

    message = signed if version == "v1a" else hashlib.sha256(f"{keys.endpoint}.".encode() + signed).digest()
    try:
        Ed25519PublicKey.from_public_bytes(_decoded(keys.public_key.removeprefix(_PUBLIC))).verify(
            given, message
        )
    except InvalidSignature:
        return False
    return True


def _bytes(header: str) -> bytes:
    """As it was on the wire."""
    return header.encode("latin-1", "replace")


def _decoded(text: str) -> bytes:
    try:
        return base64.b64decode(text.rstrip("=") + "=" * (-len(text.rstrip("=")) % 4), validate=True)
    except ValueError:
        return b""
