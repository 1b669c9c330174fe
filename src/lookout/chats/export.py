"""A chat, written out for people or for programs."""

import base64
import re
from collections.abc import Callable, Iterator

from pydantic_core import to_json

from lookout.chats.context import parse_arguments
from lookout.chats.entries import (
    EndedEntry,
    Entry,
    MessageEntry,
    NoticeEntry,
    PauseEntry,
    ReplyEntry,
    ResultEntry,
    SummaryEntry,
)
from lookout.chats.views import ChatDetail
from lookout.models.messages import Call
from lookout.system.shapes import rfc3339

FORMAT = 1


def as_json(chat: ChatDetail, entries: list[Entry], blob: Callable[[str], bytes]) -> str:
    attached = [each for entry in entries if isinstance(entry, MessageEntry) for each in entry.attachments]
    attached += [each for entry in entries if isinstance(entry, ResultEntry) for each in entry.images]
    blobs = {each.blob: base64.b64encode(blob(each.blob)).decode() for each in attached}
    return to_json({"format": FORMAT, "chat": chat, "entries": entries, "blobs": blobs}, indent=2).decode()


def as_markdown(chat: ChatDetail, entries: list[Entry]) -> str:
    head = [f"# {chat.title}", f"{chat.folder} · {chat.model or 'no model'} · {rfc3339(chat.created)}"]
    return "\n\n".join([*head, *(block for entry in entries for block in _blocks(chat, entry))]) + "\n"


def _blocks(chat: ChatDetail, entry: Entry) -> Iterator[str]:
    if isinstance(entry, MessageEntry):
        yield f"## {'You' if entry.sender.kind == 'user' else entry.sender.name}"
        yield entry.text
        yield from (f"Attached: {each.name}" for each in entry.attachments)
    elif isinstance(entry, ReplyEntry):
        if entry.text.strip():
            yield f"## {chat.title if chat.agent else 'Agent'}"
            yield entry.text
        for call in entry.calls:
            yield f"**{call.name}**"
            yield _fenced(_arguments(call))
    elif isinstance(entry, ResultEntry):
        yield _fenced(str(entry.detail.get("diff") or entry.text))
    elif isinstance(entry, NoticeEntry):
        yield f"> {entry.title}"
    elif isinstance(entry, SummaryEntry):
        yield "> The conversation up to here was summarised for the model."
    elif isinstance(entry, PauseEntry | EndedEntry) and entry.problem:
        yield f"> {entry.problem.message}"
    elif isinstance(entry, EndedEntry) and entry.by:
        yield f"> Stopped by {entry.by.name}."


def _arguments(call: Call) -> str:
    try:
        given = parse_arguments(call.arguments)
    except ValueError:
        return call.arguments
    return str(given.get("command") or given.get("path") or call.arguments)


def _fenced(text: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall(r"`+", text))])
    return f"{fence}\n{text.rstrip()}\n{fence}"
