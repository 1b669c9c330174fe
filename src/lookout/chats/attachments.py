"""The limits on a message, and the files that come with one."""

import asyncio
import base64
import binascii
import re
from typing import NamedTuple

from pydantic import Field

from lookout.chats.files import check_image
from lookout.system.errors import Refusal
from lookout.system.redactor import Redactor
from lookout.system.shapes import Shape
from lookout.system.text import decode, image_type, is_binary

LONGEST_MESSAGE = 400_000
MOST_ATTACHMENTS = 10
LARGEST_ATTACHMENT = 20 * 1024 * 1024


class Upload(Shape):
    name: str = Field(min_length=1, max_length=1000)
    data: str = Field(description="The file's bytes, in base64.")


class File(NamedTuple):
    name: str
    media_type: str
    data: bytes


async def checked_message(redactor: Redactor, text: str, uploads: list[Upload]) -> list[File]:
    """Refuse a message that is past a limit. Returns its files, decoded and masked."""
    if not text.strip() and not uploads:
        raise Refusal("empty_message", "The message is empty.", "Say what you want done.")
    if len(text) > LONGEST_MESSAGE:
        raise Refusal(
            "message_too_long",
            f"The message has {len(text):,} characters, and the limit is {LONGEST_MESSAGE:,}.",
            "Put the long part in a file, and attach it or name its path.",
        )
    if len(uploads) > MOST_ATTACHMENTS:
        raise too_many_attachments(len(uploads))
    return [await asyncio.to_thread(_decoded, redactor, upload) for upload in uploads]


def too_many_attachments(count: int) -> Refusal:
    return Refusal(
        "too_many_attachments",
        f"A message takes at most {MOST_ATTACHMENTS} attachments, and this has {count}.",
        "Send the rest in another message.",
    )


def _decoded(redactor: Redactor, upload: Upload) -> File:
    """A file's type comes from its bytes, never from its name."""
    name = re.sub(r"[\x00-\x1f]", "", re.split(r"[/\\]", upload.name)[-1])[-60:].strip()
    name = name if name.strip(".") else "file"
    try:
        data = base64.b64decode("".join(upload.data.split()), validate=True)
    except (binascii.Error, ValueError):
        raise Refusal(
            "invalid_attachment", f"The data of {name} is not base64.", "Encode its bytes."
        ) from None
    if len(data) > LARGEST_ATTACHMENT:
        raise Refusal(
            "attachment_too_large",
            f"{name} has {len(data) / 2**20:.1f} MB, and the limit is {LARGEST_ATTACHMENT >> 20} MB.",
            "Put it in the chat's folder, and name its path instead.",
        )
    if image_type(data):
        return File(name, check_image(data), data)
    if is_binary(data):
        return File(name, "application/octet-stream", redactor.scan(data, final=True)[0])
    text = decode(data)
    masked = redactor.text(text)
    return File(name, "text/plain", data if masked == text else masked.encode())
