"""A machine's own keys, all from one seed that never leaves it: to sign in to NATS, to sign, and to agree on secrets."""

import base64
import binascii
import os
from functools import cached_property
from typing import TYPE_CHECKING

from lookout.account.sealing import derived

if TYPE_CHECKING:
    from nacl.public import PrivateKey
    from nacl.signing import SigningKey

_NKEY_USER = 20 << 3


class Identity:
    def __init__(self, seed: bytes | None = None) -> None:
        self.seed = seed or os.urandom(32)
        self._shared: dict[str, str] = {}

    @property
    def nats_seed(self) -> str:
        import nkeys

        return bytes(nkeys.encode_seed(derived(self.seed, "nats"), _NKEY_USER)).decode()

    @property
    def nats_user(self) -> str:
        from nacl.signing import SigningKey

        raw = bytes([_NKEY_USER]) + bytes(SigningKey(derived(self.seed, "nats")).verify_key)
        return base64.b32encode(raw + binascii.crc_hqx(raw, 0).to_bytes(2, "little")).decode()

    @property
    def signing_key(self) -> str:
        return bytes(self._signer.verify_key).hex()

    @property
    def sealing_key(self) -> str:
        return bytes(self._opener.public_key).hex()

    def sign(self, message: bytes) -> bytes:
        """The signature, then the message."""
        return bytes(self._signer.sign(message))

    def open(self, sealed: bytes) -> bytes:
        """What `seal_for` sealed for this machine."""
        from nacl.public import SealedBox

        return SealedBox(self._opener).decrypt(sealed)

    def shared_with(self, sealing_key: str) -> str:
        """A secret that only this machine and that one can work out."""
        if sealing_key not in self._shared:
            from nacl.public import Box, PublicKey

            box = Box(self._opener, PublicKey(bytes.fromhex(sealing_key)))
            self._shared[sealing_key] = box.shared_key().hex()
        return self._shared[sealing_key]

    @cached_property
    def _signer(self) -> "SigningKey":
        from nacl.signing import SigningKey

        return SigningKey(derived(self.seed, "signing"))

    @cached_property
    def _opener(self) -> "PrivateKey":
        from nacl.public import PrivateKey

        return PrivateKey(derived(self.seed, "sealing"))


def seal_for(sealing_key: str, plain: bytes) -> bytes:
    from nacl.public import PublicKey, SealedBox

    return bytes(SealedBox(PublicKey(bytes.fromhex(sealing_key))).encrypt(plain))


def is_signed_by(signing_key: str, signed: bytes) -> bool:
    from nacl.exceptions import CryptoError
    from nacl.signing import VerifyKey

    try:
        VerifyKey(bytes.fromhex(signing_key)).verify(signed)
    except CryptoError:
        return False
    return True
