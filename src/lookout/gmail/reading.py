"""Searching and reading."""

import asyncio
import html
import re
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from lookout.connectors.connector import Result
from lookout.gmail import parts
from lookout.gmail.arguments import Attachment, Nothing, Read, Search
from lookout.gmail.mailbox import Mailbox
from lookout.models.messages import Image
from lookout.system.errors import Refusal
from lookout.system.shapes import Json
from lookout.system.text import image_type

PAGE = 24_000
"""Characters in one result."""
LARGEST_IMAGE = 3 << 20
_AT_ONCE = 5


async def search(mailbox: Mailbox, given: Search) -> Result:
    hidden = any(each in given.query.lower() for each in ("in:trash", "in:spam", "in:anywhere"))
    found = await mailbox.get(
        "threads", q=given.query, maxResults=given.limit, pageToken=given.page, includeSpamTrash=hidden
    )
    names = await mailbox.labels() if found.get("threads") else {}
    turns = asyncio.Semaphore(_AT_ONCE)

    async def line(listed: Json) -> str:
        async with turns:
            try:
                wanted = ["From", "To", "Subject"]
                thread = await mailbox.get(
                    f"threads/{listed['id']}", format="metadata", metadataHeaders=wanted
                )
            except Refusal as refusal:
                if refusal.code != "gmail_not_found":  # It may have been deleted since it was listed.
                    raise
                return ""
        return _summary(thread, names)

    lines = [each for each in await asyncio.gather(*map(line, found.get("threads", ()))) if each]
    if token := found.get("nextPageToken"):
        lines.append(f"There are more: search again with page {token}")
    return Result("\n\n".join(lines) or "No thread matches.")


def _summary(thread: Json, names: dict[str, str]) -> str:
    messages = thread["messages"]
    first, last = messages[0], messages[-1]
    labels = dict.fromkeys(names.get(id, id) for each in messages for id in each.get("labelIds", ()))
    senders = dict.fromkeys(parts.header(each["payload"], "From") for each in messages)
    count = f"{len(messages)} message{'s' * (len(messages) > 1)}"
    return (
        f"thread {thread['id']} · {_date(last)} · {count} · {', '.join(labels) or 'no labels'}\n"
        f"From: {'; '.join(senders)[:300]}\nTo: {parts.header(last['payload'], 'To')[:200]}\n"
        f"Subject: {parts.header(first['payload'], 'Subject')[:300]}\n{html.unescape(last.get('snippet', ''))}"
    )


def _date(message: Json) -> str:
    return f"{datetime.fromtimestamp(int(message.get('internalDate', 0)) / 1000, UTC).astimezone():%Y-%m-%d %H:%M %Z}"


async def read(mailbox: Mailbox, given: Read) -> Result:
    if bool(given.thread) == bool(given.message):
        raise Refusal("invalid_arguments", "Give either `thread` or `message`.", "A search gives their ids.")
    if given.thread:
        messages = (await mailbox.get(f"threads/{given.thread}", format="full"))["messages"]
    else:
        messages = [await mailbox.get(f"messages/{given.message}", format="full")]
    names, drafts = await mailbox.labels(), {}
    if any("DRAFT" in each.get("labelIds", ()) for each in messages):
        listed = await mailbox.get("drafts", maxResults=500)
        drafts = {each["message"]["id"]: each["id"] for each in listed.get("drafts", ())}
    shown = [await _whole(mailbox, each, names, drafts.get(each["id"])) for each in messages]
    return Result(_page("\n\n".join(shown), given.offset))


async def _whole(mailbox: Mailbox, message: Json, names: dict[str, str], draft: str | None) -> str:
    payload = message["payload"]
    lines = [
        f"--- message {message['id']} in thread {message['threadId']}{f', draft {draft}' if draft else ''}"
    ]
    for name in ("From", "Reply-To", "To", "Cc", "Bcc", "Subject"):
        lines += [f"{name}: {value}"] if (value := parts.header(payload, name)) else []
    lines.append(f"Date: {_date(message)}")
    lines.append(f"Labels: {', '.join(names.get(id, id) for id in message.get('labelIds', ())) or 'none'}")
    for part in parts.attachments(payload):
        name = parts.decoded(part.get("filename", "")) or "unnamed"
        size = part["body"]["size"]
        lines.append(
            f"Attachment, part {part['partId'] or 'all'}: {name} ({parts.media_type(part)}, {size:,} bytes)"
        )
    for part in parts.bodies(payload):
        data = await _content(mailbox, message["id"], part)
        try:
            lines += ["", await asyncio.to_thread(parts.text_of, part, data)]
        except Refusal:
            lines += ["", f"(Part {part['partId'] or 'all'} is not readable text.)"]
    return "\n".join(lines)


async def _content(mailbox: Mailbox, message: str, part: Json) -> bytes:
    """A large body is kept apart, like an attachment."""
    body = part.get("body", {})
    if apart := body.get("attachmentId"):
        body = await mailbox.get(f"messages/{message}/attachments/{apart}")
    return parts.unpacked(body)


async def attachment(mailbox: Mailbox, given: Attachment, downloads: Path) -> Result:
    """By its part, since its own id changes with each read. A file keeps no label, so one is made only when asked."""
    payload = (await mailbox.get(f"messages/{given.message}", format="full"))["payload"]
    part = next((each for each in parts.leaves(payload) if (each["partId"] or "all") == given.part), None)
    if part is None:
        raise Refusal("gmail_not_found", f"That message has no part {given.part}.", "Reading it lists them.")
    data, kind = await _content(mailbox, given.message, part), parts.media_type(part)
    about = f"{parts.decoded(part.get('filename', '')) or 'unnamed'} ({kind}, {len(data):,} bytes)"
    if given.save:
        name = re.sub(r"[^\w.-]+", "_", parts.decoded(part.get("filename", "")))[-60:].lstrip(".-")
        path = downloads / f"{given.message}-{given.part}" / (name or "attachment")
        await asyncio.to_thread(_save, path, data)
        return Result(f"{about} is saved at {path}")
    if (picture := image_type(data)) and len(data) <= LARGEST_IMAGE:
        return Result(about, images=(Image(picture, data),))
    with suppress(Refusal):
        if not picture:
            return Result(
                f"{about}\n{_page(await asyncio.to_thread(parts.text_of, part, data), given.offset)}"
            )
    return Result(f"{about} can't be shown here. To work on it as a file, call again with `save`.")


def _save(path: Path, data: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)


async def labels(mailbox: Mailbox, given: Nothing) -> Result:
    return Result("\n".join(sorted((await mailbox.labels()).values())))


def _page(text: str, offset: int) -> str:
    if offset and offset >= len(text):
        return f"It has only {len(text):,} characters."
    end = offset + PAGE
    return text[offset:end] + (
        f"\n\n[{len(text) - end:,} more: go on with offset {end}]" if end < len(text) else ""
    )
