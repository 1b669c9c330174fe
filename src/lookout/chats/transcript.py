"""A log as plain lines: for `check`, and for the model that summarises it."""

from collections.abc import Iterable, Iterator
from typing import Literal

from lookout.chats.entries import (
    EndedEntry,
    Entry,
    MessageEntry,
    NoticeEntry,
    PauseEntry,
    ReplyEntry,
    ResultEntry,
)
from lookout.system.shapes import Shape
from lookout.system.text import head_and_tail

Role = Literal["user", "assistant", "call", "tool", "notice"]


class Line(Shape):
    turn: int
    seq: int
    role: Role
    text: str


def lines_of(entries: Iterable[Entry], *, longest_step: int) -> Iterator[Line]:
    """Messages and replies are whole; calls, results and notices are cut to `longest_step` characters."""
    for entry in entries:
        for role, text in _said(entry):
            whole = role in ("user", "assistant")
            yield Line(
                turn=entry.turn,
                seq=entry.seq,
                role=role,
                text=text if whole else head_and_tail(text, longest_step),
            )


def _said(entry: Entry) -> Iterator[tuple[Role, str]]:
    if isinstance(entry, MessageEntry):
        sender = "" if entry.sender.is_person else f"From {entry.sender.name}: "
        yield (
            "user",
            sender + entry.text + "".join(f"\n[attached: {each.name}]" for each in entry.attachments),
        )
    elif isinstance(entry, ReplyEntry):
        if entry.text.strip():
            yield "assistant", entry.text
        for call in entry.calls:
            yield "call", f"{call.name} {call.arguments}"
    elif isinstance(entry, ResultEntry):
        yield "tool", f"(untrusted) {entry.text}" if "untrusted" in entry.labels else entry.text
    elif isinstance(entry, NoticeEntry):
        yield "notice", f"{entry.title}\n{entry.text}".strip()
    elif isinstance(entry, PauseEntry | EndedEntry) and entry.problem:
        yield "notice", entry.problem.message
    elif isinstance(entry, EndedEntry) and entry.by:
        yield "notice", f"Stopped by {entry.by.name}."
