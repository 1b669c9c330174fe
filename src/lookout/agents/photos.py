"""An agent's photo. It is drawn afresh from the upload, so nothing but its pixels is kept."""

import asyncio
import base64
import hashlib
import io
from pathlib import Path

from pydantic import Field

from lookout.agents.operations import OneAgent
from lookout.agents.roster import Agent, Roster
from lookout.agents.rows import AgentRow, Rows
from lookout.chats.operations.reading import Blob
from lookout.operations.caller import YOU_AND_APPS, Caller
from lookout.operations.definition import Commit, operation
from lookout.system.errors import Refusal
from lookout.system.text import write_atomically

LARGEST_UPLOAD = 20 << 20
MOST_PIXELS = 64_000_000
SIDE = 512


class SetPhoto(OneAgent):
    data: str | None = Field(description="A PNG, JPEG, GIF or WebP image, in base64. Null removes the photo.")


class PhotoOperations:
    def __init__(self, roster: Roster, rows: Rows) -> None:
        self._roster = roster
        self._rows = rows

    @operation(YOU_AND_APPS, target="agent")
    async def set_photo(self, caller: Caller, given: SetPhoto) -> Commit[AgentRow]:
        """Show a photo in place of an agent's character. It is cropped to a square."""
        id = self._roster.get(given.agent).agent
        photo = None if given.data is None else await asyncio.to_thread(_redrawn, given.data)

        def commit() -> AgentRow:
            version = hashlib.sha256(photo).hexdigest()[:16] if photo else None
            agent = self._roster.change(self._roster.get(id), photo=version)
            if photo:
                write_atomically(self._path(agent), photo)
            else:
                self._path(agent).unlink(missing_ok=True)
            return self._rows.row(agent)

        return commit

    @operation(YOU_AND_APPS, target="agent", reads=True)
    def photo(self, caller: Caller, given: OneAgent) -> Blob:
        """The bytes of an agent's photo."""
        agent = self._roster.get(given.agent)
        if not agent.photo or not self._path(agent).is_file():
            raise Refusal("unknown_photo", f"{agent.name} has no photo.", "Give it one with `set_photo`.")
        return Blob(media_type="image/webp", data=base64.b64encode(self._path(agent).read_bytes()).decode())

    def _path(self, agent: Agent) -> Path:
        return self._roster.folder_of(agent) / "photo.webp"


def _redrawn(data: str) -> bytes:
    from PIL import Image, ImageOps

    too_large = Refusal(
        "too_large",
        f"A photo is at most {LARGEST_UPLOAD >> 20} MB and {MOST_PIXELS // 10**6} megapixels.",
        "Scale it down.",
    )
    if len(data) * 3 // 4 > LARGEST_UPLOAD:
        raise too_large
    try:
        with Image.open(io.BytesIO(base64.b64decode(data)), formats=("PNG", "JPEG", "GIF", "WEBP")) as image:
            if image.width * image.height > MOST_PIXELS:
                raise too_large
            image.draft(None, (SIDE, SIDE))
            square = ImageOps.fit(ImageOps.exif_transpose(image).convert("RGBA"), (SIDE, SIDE))
    except (Refusal, Image.DecompressionBombError):
        raise too_large from None
    except Exception:  # Decoders report damage with many kinds of error.
        raise Refusal(
            "bad_image", "That is not a whole PNG, JPEG, GIF or WebP image.", "Save it as one of those."
        ) from None
    square.save(saved := io.BytesIO(), "WEBP", quality=88)
    return saved.getvalue()
