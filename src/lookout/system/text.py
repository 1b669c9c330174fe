"""Text as people really save it, and as rows have room for."""

import codecs
import os
import stat
import textwrap
from pathlib import Path

from lookout.system.ids import new_id

BOMS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)


def decode(data: bytes) -> str:
    """A file that a person wrote, whatever its BOM and line ends. Not UTF-8 means Windows-1252."""
    for bom, encoding in BOMS:
        if data.startswith(bom):
            text = data[len(bom) :].decode(encoding, "replace")
            break
    else:
        try:
            text = codecs.getincrementaldecoder("utf-8")().decode(data)
        except UnicodeDecodeError:
            text = data.decode("cp1252", "replace")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def is_binary(data: bytes) -> bool:
    return b"\0" in data[:8192] and not data.startswith(tuple(bom for bom, _ in BOMS))


def image_type(data: bytes) -> str | None:
    """The media type, if these bytes are an image that every provider takes."""
    if data[:4] == b"RIFF" and data[8:12] == b"WEBP":
        return "image/webp"
    starts = {b"\x89PNG\r\n\x1a\n": "png", b"\xff\xd8\xff": "jpeg", b"GIF87a": "gif", b"GIF89a": "gif"}
    return next((f"image/{kind}" for start, kind in starts.items() if data.startswith(start)), None)


def write_atomically(path: Path, data: bytes, mode: int | None = None) -> None:
    """Replace a file whole or not at all, through a link, keeping its mode."""
    path = path.resolve()
    if mode is None and path.exists():
        mode = stat.S_IMODE(path.stat().st_mode)
    draft = path.with_name(f".{new_id()}.tmp")
    try:
        flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL
        with os.fdopen(os.open(draft, flags, 0o666 if mode is None else 0o600), "wb") as file:
            file.write(data)
            file.flush()
            if mode is not None:
                os.fchmod(file.fileno(), mode)
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        draft.unlink(missing_ok=True)


def opening_words(text: str, width: int) -> str:
    """As many whole words as fit. Only a first word longer than `width` is cut."""
    flat = " ".join(text[: width * 20].split())
    return (
        textwrap.shorten(flat, width, placeholder="", break_on_hyphens=False, break_long_words=False)
        or (flat[:width])
    )


def head_and_tail(text: str, limit: int) -> str:
    if len(text) <= limit:
        return text
    half = max(limit // 2, 1)
    return f"{text[:half]}\n[… {len(text) - 2 * half:,} characters left out …]\n{text[-half:]}"
