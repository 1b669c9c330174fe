"""A message as the API gives it: a tree of MIME parts. This module is slow to import, and its work blocks."""

import base64
import re
from collections.abc import Iterator
from contextlib import suppress
from email.errors import HeaderParseError
from email.header import decode_header, make_header
from email.message import Message

from lookout.system.shapes import Json
from lookout.tools.download import Download
from lookout.tools.web_page import as_text

_BREAKS = re.compile(r"[\s\x00-\x1f\x7f-\x9f]+")
_PADDING = re.compile(r"(?:[\u00ad\u034f\u200b\u200c\ufeff][ \u00a0\u2007]*){2,}")
"""Newsletters fill out their preview with these."""
_STUB = 200
"""A plain part this short, beside an HTML one, often says only to read the other."""


def raw_header(part: Json, name: str) -> str:
    """On one line."""
    values = [
        each.get("value", "") for each in part.get("headers", ()) if each["name"].lower() == name.lower()
    ]
    return _BREAKS.sub(" ", ", ".join(values if name in ("To", "Cc", "Bcc") else values[:1])).strip()


def decoded(words: str) -> str:
    with suppress(HeaderParseError, LookupError, ValueError):
        words = str(make_header(decode_header(words))) if "=?" in words and words.isascii() else words
    return _BREAKS.sub(" ", words).strip()


def header(part: Json, name: str) -> str:
    return decoded(raw_header(part, name))


def media_type(part: Json) -> str:
    return str(part.get("mimeType", "")).lower()


def unpacked(body: Json) -> bytes:
    return base64.urlsafe_b64decode(body.get("data", "") + "==")


def leaves(part: Json) -> Iterator[Json]:
    if not part.get("parts"):
        yield part
    for each in part.get("parts", ()):
        yield from leaves(each)


def _is_body(part: Json) -> bool:
    return media_type(part) in ("text/plain", "text/html") and not part.get("filename")


def attachments(payload: Json) -> list[Json]:
    return [each for each in leaves(payload) if not _is_body(each) and each.get("body", {}).get("size")]


def bodies(part: Json) -> list[Json]:
    """The parts to read, in order. Of alternatives it takes the plain one, which is the cheapest."""
    if not part.get("parts"):
        return [part] if _is_body(part) else []
    inner = [found for each in part["parts"] if (found := bodies(each))]
    if media_type(part) != "multipart/alternative" or not inner:
        return [each for found in inner for each in found]
    plain = inner[0][0]
    return (
        inner[0] if media_type(plain) == "text/plain" and plain["body"].get("size", 0) > _STUB else inner[-1]
    )


def text_of(part: Json, data: bytes) -> str:
    """Raises a `Refusal` for what is not text."""
    described = Message()
    described["Content-Type"] = raw_header(part, "Content-Type")
    charset = described.get_content_charset()
    if not data.isascii():  # Gmail often recodes a body and leaves its header as it was.
        with suppress(UnicodeDecodeError):
            data.decode()
            charset = "utf-8"
    stated = None if charset in ("us-ascii", "ascii") else charset
    text = as_text(Download("", 200, "", media_type(part), stated, data))
    return re.sub(r"\n\s*\n", "\n\n", _PADDING.sub("", text)).strip()
