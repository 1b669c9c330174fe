"""A text file as a model sees it (clean, with `\\n`) and as it is saved (BOM, encoding, line ends).

Bytes that are not UTF-8 are held as surrogates, so they are written back unchanged, and are shown as
Windows-1252, the likeliest meaning.
"""

import re
from dataclasses import dataclass
from functools import cached_property

from lookout.system.errors import Refusal
from lookout.system.text import BOMS, is_binary

STRAY = re.compile("[\udc80-\udcff]")
_SHOWN = {0xDC00 + byte: bytes([byte]).decode("cp1252", "ignore") or chr(byte) for byte in range(128, 256)}
_SAVED = {ord(character): stray for stray, character in _SHOWN.items()}


def legible(text: str) -> str:
    """Each stray byte as one character, so that positions hold."""
    return text.translate(_SHOWN) if STRAY.search(text) else text


def with_newlines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def encoding_of(head: bytes) -> tuple[bytes, str] | None:
    """The BOM and encoding of a file that starts so, or None if it is not text."""
    if marked := next(((bom, name) for bom, name in BOMS if head.startswith(bom)), None):
        return marked
    if not is_binary(head):
        return None if head.startswith(b"%PDF-") else (b"", "utf-8")
    for name, high in (("utf-16-le", head[1:1024:2]), ("utf-16-be", head[0:1024:2])):
        mostly_latin = len(high) > 3 and high.count(0) > 0.7 * len(high)
        if mostly_latin and "".join(head[:1024].decode(name, "replace").split()).isprintable():
            return b"", name
    return None


def not_text(name: str, size: int) -> Refusal:
    return Refusal(
        "binary_file",
        f"{name} is a binary file ({size:,} bytes), not text.",
        "Use Bash with a program that knows its format; `file` names it.",
    )


@dataclass(frozen=True)
class TextFile:
    raw: str = ""
    """With its own line ends and stray bytes."""
    bom: bytes = b""
    encoding: str = "utf-8"

    @classmethod
    def of(cls, name: str, data: bytes) -> "TextFile":
        if not (found := encoding_of(data)):
            raise not_text(name, len(data))
        bom, encoding = found
        try:
            return cls(data[len(bom) :].decode(encoding, _errors(encoding)), bom, encoding)
        except UnicodeDecodeError as error:
            raise Refusal(
                "bad_encoding",
                f"{name} is damaged {encoding.upper()} ({error.reason} at byte {error.start}).",
                "Repair it with `iconv`, or replace it with Write.",
            ) from None

    @cached_property
    def text(self) -> str:
        return legible(with_newlines(self.raw))

    @cached_property
    def newline(self) -> str:
        """The commonest line end."""
        both = self.raw.count("\r\n")
        counts = {"\n": self.raw.count("\n") - both, "\r\n": both, "\r": self.raw.count("\r") - both}
        return max(counts, key=counts.__getitem__)

    @cached_property
    def is_legacy(self) -> bool:
        """Not UTF-8 at all, rather than UTF-8 with a few stray bytes."""
        if self.encoding != "utf-8" or self.bom or not STRAY.search(self.raw):
            return False
        strays = STRAY.subn("", self.raw)[1]
        return strays > len(self.raw) - len(self.raw.encode("ascii", "ignore")) - strays

    def as_raw(self, text: str) -> str:
        """New text in the form that `raw` has."""
        if not self.is_legacy:
            return text
        if unfit := next((each for each in text if not each.isascii() and ord(each) not in _SAVED), None):
            raise Refusal(
                "bad_encoding",
                f"The file is not UTF-8, and Windows-1252 has no {unfit!r}. Nothing was changed.",
                "Use an escape for that character, or convert the file with `iconv` first.",
            )
        return text.translate(_SAVED)

    def encode(self, raw: str) -> bytes:
        return self.bom + raw.encode(self.encoding, _errors(self.encoding))


def _errors(encoding: str) -> str:
    return "surrogateescape" if encoding == "utf-8" else "surrogatepass"
