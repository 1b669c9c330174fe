"""A join code: where the plane is, how to know it, and a secret that one machine may use once."""

import base64
import re
import struct
import zlib
from dataclasses import dataclass

from lookout.plane.roster import Plane
from lookout.system.errors import Refusal

SECRET_BYTES = 16
_FORM = 1
_HEAD = struct.Struct(f"!10s10s{SECRET_BYTES}s?")
_PINNED = struct.Struct("!32s16s")


@dataclass(frozen=True)
class Code:
    id: str
    issuer: str
    secret: bytes
    plane: Plane

    def written(self) -> str:
        plane = self.plane
        body = _HEAD.pack(bytes.fromhex(self.id), bytes.fromhex(self.issuer), self.secret, bool(plane.pin))
        if plane.pin and plane.guest:
            body += _PINNED.pack(bytes.fromhex(plane.pin), bytes.fromhex(plane.guest))
        body += " ".join(plane.addresses).encode()
        return f"lookout{_FORM}_" + base64.urlsafe_b64encode(body + _sum(body)).decode().rstrip("=")


def read_code(text: str) -> Code:
    """The code alone, or the whole line that it came in. It may have been wrapped or quoted on the way."""
    found = re.search(r"lookout(\d{1,4})_([\w\s-]+?)(?:\s--\w|[^\w\s-]|$)", text, re.ASCII)
    if found and int(found[1]) != _FORM:
        raise Refusal(
            "incompatible_version",
            "That code comes from a version of Lookout that this one can't read.",
            "Run `lookout upgrade` on both machines, and make a new code.",
        )
    try:
        raw = base64.urlsafe_b64decode("".join(found[2].split()) + "==") if found else b""
        return _unpacked(raw[:-4], raw[-4:])
    except (ValueError, struct.error):
        raise Refusal(
            "bad_code",
            "That is not a whole join code: part of it is missing or changed.",
            "Copy the line again, or make a new one with `lookout machines add` on one of your machines.",
        ) from None


def _unpacked(body: bytes, sum: bytes) -> Code:
    (id, issuer, secret, pinned), rest = _HEAD.unpack_from(body), body[_HEAD.size :]
    pin = guest = None
    if pinned:
        (pin, guest), rest = (each.hex() for each in _PINNED.unpack_from(rest)), rest[_PINNED.size :]
    if sum != _sum(body) or not (addresses := rest.decode().split()):
        raise ValueError("it was changed")
    return Code(id.hex(), issuer.hex(), secret, Plane(addresses=addresses, pin=pin, guest=guest))


def _sum(body: bytes) -> bytes:
    return zlib.crc32(body).to_bytes(4)
