"""The outside of an agent's archive: a line that names the format and the key, then sealed frames.

Each frame's nonce is its number and its flags, so none can be dropped, repeated or reordered, and an archive
that stops before the frame marked last is known to be cut short. All of this blocks.
"""

import hmac
import os
import re
import struct
import zlib
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING

from lookout.system.errors import Refusal

if TYPE_CHECKING:
    from cryptography.hazmat.primitives.ciphers.aead import AESGCM

FORMAT = 1
FRAME = 256 << 10
_MAGIC = b"lookout-agent "
_LONGEST_LINE = 200
_PREFIX = struct.Struct(">BI")
_LAST, _DEFLATED = 1, 2
_TAG = 16
_SAMPLE = 4096


def damaged(why: str) -> Refusal:
    return Refusal("bad_archive", f"The agent's file can't be used: {why}.", "Nothing was changed.")


def too_new(machine: str = "this machine") -> Refusal:
    return Refusal(
        "newer_archive",
        f"That agent comes from a newer Lookout than {machine} has.",
        f"Run `lookout upgrade` on {machine}, then try again. Nothing was changed.",
    )


def _cipher(key: bytes, line: bytes) -> "AESGCM":
    """The line holds a random salt, so no two archives share a key."""
    from cryptography.hazmat.primitives.ciphers.aead import AESGCM

    return AESGCM(hmac.digest(key, line, "sha256"))


def _nonce(number: int, flags: int) -> bytes:
    return number.to_bytes(11) + bytes([flags])


def sealed(key_id: str, key: bytes, pieces: Iterable[bytes]) -> Iterator[bytes]:
    line = _MAGIC + f"{FORMAT} {key_id} {os.urandom(16).hex()}\n".encode()
    cipher = _cipher(key, line)
    yield line
    for number, (plain, flags) in enumerate(_framed(pieces)):
        sample = plain[:_SAMPLE]
        if (
            len(zlib.compress(sample, 1)) < len(sample) * 0.9
            and len(small := zlib.compress(plain, 1)) < FRAME
        ):
            plain, flags = small, flags | _DEFLATED
        yield _PREFIX.pack(flags, len(plain) + _TAG) + cipher.encrypt(_nonce(number, flags), plain, None)


def _framed(pieces: Iterable[bytes]) -> Iterator[tuple[bytes, int]]:
    held = bytearray()
    for piece in pieces:
        for start in range(0, len(piece), FRAME):
            held += piece[start : start + FRAME]
            if len(held) >= FRAME:
                yield bytes(held[:FRAME]), 0
                del held[:FRAME]
    yield bytes(held), _LAST


class Opener:
    """Takes an archive in pieces of any size. `key_for` is given the id of its key, and may refuse."""

    def __init__(self, key_for: Callable[[str], bytes]) -> None:
        self._key_for = key_for
        self._held = bytearray()
        self._cipher: AESGCM | None = None
        self._number = 0
        self._ended = False

    def feed(self, piece: bytes) -> Iterator[bytes]:
        self._held += piece
        self._cipher = self._cipher or self._read_line()
        while self._cipher and self._held:
            if self._ended:
                raise damaged("it was altered, and goes on past its end")
            if len(self._held) < _PREFIX.size:
                return
            flags, size = _PREFIX.unpack_from(self._held)
            if size > FRAME + _TAG:
                raise damaged("it was altered or damaged")
            if len(self._held) < (end := _PREFIX.size + size):
                return
            frame = bytes(self._held[_PREFIX.size : end])
            del self._held[:end]
            yield self._open(self._cipher, flags, frame)

    def finish(self) -> None:
        if not self._ended:
            raise damaged("it is cut short" if self._held or self._cipher else "it is empty")

    def _read_line(self) -> "AESGCM | None":
        if not _MAGIC.startswith(self._held[: len(_MAGIC)]):
            raise damaged("it is not an agent that Lookout exported")
        end = self._held.find(b"\n", 0, _LONGEST_LINE)
        if end < 0 and len(self._held) < _LONGEST_LINE:
            return None
        line = bytes(self._held[: end + 1])
        del self._held[: end + 1]
        if (version := re.match(rb"\S+ (\d+) ", line)) and int(version[1]) > FORMAT:
            raise too_new()
        if not (found := re.fullmatch(rb"\S+ \d+ ([\w-]+) [0-9a-f]{32}\n", line)):
            raise damaged("it was altered or damaged")
        return _cipher(self._key_for(found[1].decode()), line)

    def _open(self, cipher: "AESGCM", flags: int, frame: bytes) -> bytes:
        from cryptography.exceptions import InvalidTag

        try:
            plain = cipher.decrypt(_nonce(self._number, flags), frame, None)
            plain = zlib.decompressobj().decompress(plain, FRAME + 1) if flags & _DEFLATED else plain
        except (InvalidTag, zlib.error):
            raise damaged("it was altered or damaged") from None
        if len(plain) > FRAME:
            raise damaged("a part of it is larger than the format allows")
        self._number += 1
        self._ended = bool(flags & _LAST)
        return plain
