"""Web Push: a message encrypted for one browser, left with that browser's push service.

These functions import much and block, so they run in a thread.
"""

import base64
import json
from dataclasses import asdict
from urllib.parse import urlsplit

from lookout.notifications.message import PATIENCE, Message, Undelivered
from lookout.system.errors import Refusal
from lookout.system.shapes import Json

KEPT_BY_THE_SERVICE = 86400
_NO_CONTACT = "mailto:nobody@example.org"


def _encoded(data: bytes) -> str:
    return base64.urlsafe_b64encode(data).decode().rstrip("=")


def _decoded(text: str) -> bytes:
    return base64.urlsafe_b64decode(text + "==")


def new_key() -> str:
    from cryptography.hazmat.primitives.asymmetric import ec

    return _encoded(ec.generate_private_key(ec.SECP256R1()).private_numbers().private_value.to_bytes(32))


def public_half(key: str) -> str:
    from cryptography.hazmat.primitives.asymmetric import ec
    from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

    public = ec.derive_private_key(int.from_bytes(_decoded(key)), ec.SECP256R1()).public_key()
    return _encoded(public.public_bytes(Encoding.X962, PublicFormat.UncompressedPoint))


def service_of(endpoint: str, p256dh: str, auth: str) -> str:
    """The host of a subscription's push service, if the subscription is sound."""
    from cryptography.hazmat.primitives.asymmetric import ec

    try:
        place = urlsplit(endpoint)
        local = place.scheme == "http" and place.hostname in ("127.0.0.1", "localhost")
        if not place.hostname or not (place.scheme == "https" or local):
            raise ValueError("its endpoint is not an https address")
        if len(_decoded(auth)) != 16:
            raise ValueError("its auth secret is not 16 bytes")
        ec.EllipticCurvePublicKey.from_encoded_point(ec.SECP256R1(), _decoded(p256dh))
    except ValueError as error:
        raise Refusal(
            "invalid_subscription",
            f"That is no push subscription: {str(error).rstrip('.')}.",
            "Turn notifications on in Settings, on the device itself.",
        ) from None
    return place.hostname


def send(subscription: Json, key: str, address: str, message: Message) -> None:
    from py_vapid import Vapid02
    from pywebpush import WebPushException, webpush
    from requests import RequestException

    signer = Vapid02(Vapid02.from_raw(key.encode()).private_key, conf={"no-strict": True})
    # Apple's service refuses a contact that is not a real-looking address.
    contact = address if address.startswith("https:") else _NO_CONTACT
    try:
        webpush(
            subscription,
            json.dumps(asdict(message), ensure_ascii=False),
            vapid_private_key=signer,
            vapid_claims={"sub": contact},
            timeout=PATIENCE,
            ttl=KEPT_BY_THE_SERVICE,
            # With one topic, a withdrawal replaces a message that is still waiting for the device.
            headers={"Topic": message.id, "Urgency": "normal" if message.withdraws else "high"},
        )
    except WebPushException as error:
        status = getattr(error.response, "status_code", 0)
        if status in (404, 410):
            raise Undelivered("The device has dropped its subscription.", gone=True) from None
        lasting = 400 <= status < 500 and status not in (408, 429)
        raise Undelivered(f"The push service answered {status}.", lasting=lasting) from None
    except RequestException as error:  # Its words hold the endpoint, which is a secret.
        raise Undelivered(f"The push service could not be reached ({type(error).__name__}).") from None
