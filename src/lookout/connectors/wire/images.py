"""A server's image as one that models take. Nobody is there to scale down a screenshot, so that is done here."""

import io
from contextlib import suppress

from PIL import Image as Pillow

from lookout.chats.files import check_image
from lookout.models.messages import Image
from lookout.system.errors import Refusal

_SIDE = 2000
_MOST_PIXELS = 50_000_000
_PNG = b"\x89PNG\r\n\x1a\n"


def image_of(data: bytes) -> Image | None:
    with suppress(Refusal):
        return Image(check_image(data), data)
    formats = ("PNG", "JPEG", "GIF", "WEBP", "BMP")
    # Decoders report damage with many kinds of error.
    with suppress(Exception), Pillow.open(io.BytesIO(_bare(data)), formats=formats) as image:
        if image.width * image.height <= _MOST_PIXELS:
            image.thumbnail((_SIDE, _SIDE))
            flat = Pillow.alpha_composite(Pillow.new("RGBA", image.size, "white"), image.convert("RGBA"))
            flat.convert("RGB").save(saved := io.BytesIO(), "JPEG", quality=85)
            return Image(check_image(saved.getvalue()), saved.getvalue())
    return None


def _bare(data: bytes) -> bytes:
    """A PNG without its metadata, where viewers overlook damage that stricter readers don't."""
    if not data.startswith(_PNG):
        return data
    kept, at = [_PNG], len(_PNG)
    while at < len(data):
        end = at + 12 + int.from_bytes(data[at : at + 4])
        if data[at + 4 : at + 8] in (b"IHDR", b"PLTE", b"tRNS", b"IDAT", b"IEND"):
            kept.append(data[at:end])
        at = end
    return b"".join(kept)
