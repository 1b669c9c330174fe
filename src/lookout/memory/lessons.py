"""What the helper model is shown of a conversation, and how its answer is read.

It sees what was said, never what a tool returned, a notice told or an untrusted message held. The
words go as JSON, so that none can pose as another speaker.
"""

import json
import re
from collections.abc import Sequence
from contextlib import suppress

from pydantic import Field

from lookout.chats.entries import Entry, MessageEntry, ReplyEntry
from lookout.memory.note import UNTRUSTED
from lookout.system.shapes import Shape
from lookout.system.text import head_and_tail

MOST_LESSONS = 10
_LONGEST_SAYING = 4000


class Rewording(Shape):
    id: str
    text: str


class Lessons(Shape):
    save: list[str] = Field(default_factory=list)
    change: list[Rewording] = Field(default_factory=list)
    forget: list[str] = Field(default_factory=list)


def next_piece(entries: Sequence[Entry], room: int) -> tuple[list[dict[str, str]], int]:
    """What was said in as many of the first entries as fit, and how many entries that is."""
    said: list[dict[str, str]] = []
    longest = min(_LONGEST_SAYING, room)
    for taken, entry in enumerate(entries):
        if not isinstance(entry, MessageEntry | ReplyEntry) or UNTRUSTED in entry.labels:
            continue
        if text := head_and_tail(entry.text.strip(), longest):
            if (room := room - len(text) - 40) < 0 and said:
                return said, taken
            said.append({"from": _speaker(entry), "text": text})
    return said, len(entries)


def _speaker(entry: MessageEntry | ReplyEntry) -> str:
    if isinstance(entry, ReplyEntry):
        return "the agent"
    sender = entry.sender
    return "the user" if sender.kind == "user" else f"not the user: {sender.kind} {sender.name}"


def lessons_in(answer: str) -> Lessons | None:
    """Models wrap JSON in thoughts, fences and a sentence or two."""
    answer = re.sub(r"<think>.*?</think>", "", answer, flags=re.DOTALL)
    with suppress(ValueError, RecursionError):
        found = json.JSONDecoder(strict=False).raw_decode(answer, answer.index("{"))[0]
        given = {
            kind: items if isinstance(items, list) else [items] for kind, items in found.items() if items
        }
        if given.keys() & Lessons.model_fields.keys() or not given:
            saves = [each.get("text") if isinstance(each, dict) else each for each in given.get("save", ())]
            given["save"] = saves
            return Lessons.model_validate({kind: items[:MOST_LESSONS] for kind, items in given.items()})
    return None
