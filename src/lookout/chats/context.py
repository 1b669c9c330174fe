"""What the model is sent, derived from the log.

Building it from the stored entries gives the same messages as growing it an entry at a time, which
is what lets a request after a restart extend the one before it. A damaged history is mended here:
each call gets exactly one result, right after it.
"""

import json
import re
from collections.abc import Callable
from typing import Any

from lookout.chats.entries import (
    Attachment,
    EndedEntry,
    Entry,
    EpochEntry,
    MessageEntry,
    NoticeEntry,
    PauseEntry,
    ReplyEntry,
    ResultEntry,
    RewindEntry,
    SummaryEntry,
    interruption,
)
from lookout.models.messages import Call, CallResult, Image, Message, Text, Thinking
from lookout.models.model import OWN_LOOP
from lookout.system.shapes import Json, nests_too_deeply

SECTION = "section"
"""The topic of a notice that a part of the prompt changed."""
CHARACTERS_PER_TOKEN = 4
_IMAGE_TOKENS = 1600


def tokens_of(entry: Entry) -> int:
    """A rough count, for when the provider hasn't given one."""
    if isinstance(entry, ReplyEntry):
        size = sum(len(part.arguments if isinstance(part, Call) else part.text) for part in entry.parts)
        return size // CHARACTERS_PER_TOKEN + 10
    if isinstance(entry, ResultEntry):
        return len(entry.text) // CHARACTERS_PER_TOKEN + _IMAGE_TOKENS * len(entry.images) + 10
    if isinstance(entry, MessageEntry):
        size = len(entry.text) + len(entry.preface)
        return size // CHARACTERS_PER_TOKEN + _IMAGE_TOKENS * len(_images(entry.attachments)) + 10
    return len(entry.text) // CHARACTERS_PER_TOKEN if isinstance(entry, NoticeEntry) else 0


def parse_arguments(text: str) -> Json:
    """Raises ValueError, naming what is wrong."""

    def no_constants(name: str) -> Any:
        raise ValueError(f"{name} is not JSON")

    try:
        parsed = json.loads(text or "{}", strict=False, parse_constant=no_constants)
    except RecursionError:
        raise ValueError("they are nested too deeply") from None
    if not isinstance(parsed, dict):
        raise ValueError("they are not an object")
    if nests_too_deeply(parsed):
        raise ValueError("they are nested too deeply")
    try:
        json.dumps(parsed, ensure_ascii=False).encode()
    except UnicodeEncodeError:
        raise ValueError("a \\u escape in them is half of a character") from None
    return parsed


def from_lookout(text: str) -> Text:
    return Text(text=f"<lookout>\n{text}\n</lookout>")


def summary_text(summary: SummaryEntry) -> str:
    parts = [f"The earlier part of this conversation was replaced by this summary.\n\n{summary.text}"]
    if summary.requests:
        parts.append("The user's latest messages in that part, oldest first:")
        parts += [f"<message>\n{text}\n</message>" for text in summary.requests]
    if summary.files:
        parts.append("Files read or changed in that part:\n" + "\n".join(summary.files))
    return "\n\n".join(parts)


class Context:
    def __init__(self, entries: list[Entry], blob: Callable[[str], tuple[str, bytes]]) -> None:
        self._blob = blob
        self.reset(entries)

    def reset(self, entries: list[Entry]) -> None:
        breaks = [entry for entry in entries if isinstance(entry, EpochEntry | SummaryEntry | RewindEntry)]
        self.epoch = breaks[-1] if breaks and isinstance(breaks[-1], EpochEntry) else None
        self.summary = next((entry for entry in breaks[::-1] if isinstance(entry, SummaryEntry)), None)
        self.sections = dict(self.epoch.sections) if self.epoch else {}
        """A digest of each section as the model last heard it."""
        self.entries: list[Entry] = []
        self.labels: set[str] = set()
        self.call_ids: set[str] = set()
        self.finished = False
        """The model has had the last word."""
        self._messages: list[Message] = []
        self._calls: dict[str, Call] = {}
        self._results: dict[str, ResultEntry] = {}
        self._owed: dict[str, tuple[int, Call]] = {}
        """Calls that a later reply overtook, each with the message that has a stand-in for its result."""
        self._told: list[Text | Image] = []
        self._estimate = self._reported = 0
        if self.epoch:
            tools = sum(len(tool.model_dump_json()) for tool in self.epoch.tools)
            self._estimate = (len(self.epoch.prompt) + tools) // CHARACTERS_PER_TOKEN
        if self.summary:
            self._told.append(from_lookout(text := summary_text(self.summary)))
            self._estimate += len(text) // CHARACTERS_PER_TOKEN
        for entry in entries:
            self._fold(entry)

    @property
    def tokens(self) -> int:
        """A server that truncates in silence reports too few, so our own count is the floor."""
        return max(self._estimate, self._reported)

    def add(self, entry: Entry) -> None:
        if isinstance(entry, EpochEntry):
            self.reset([*self.entries, entry])
        else:
            self._fold(entry)

    def messages(self) -> list[Message]:
        self._seal()
        return list(self._messages)

    def _fold(self, entry: Entry) -> None:
        self.entries.append(entry)
        self.labels.update(entry.labels)
        current = self.epoch is not None and entry.seq > self.epoch.seq
        if isinstance(entry, NoticeEntry) and entry.topic == SECTION:
            if not current:
                return  # A later prompt has it.
            self.sections[entry.data["name"]] = entry.data["digest"]
        self._estimate += (size := tokens_of(entry))
        self._reported += size
        if isinstance(entry, ReplyEntry):
            self._fold_reply(entry, current)
        elif isinstance(entry, ResultEntry) and entry.call in self._calls:
            self._results.setdefault(entry.call, entry)
            self.finished = not self._told and any(result.ends_turn for result in self._results.values())
        elif isinstance(entry, ResultEntry) and entry.call in self._owed:
            self._fold_late(entry)
        elif isinstance(entry, MessageEntry):
            self._told += [from_lookout(entry.preface)] if entry.preface else []
            self._told += self._load(_images(entry.attachments))
            text = entry.text if entry.sender.is_person else _defused(entry.text)
            self._told += [Text(text=text)] if text.strip() else []
            self.finished = False
        elif isinstance(entry, NoticeEntry) and entry.text:
            self._told.append(from_lookout(fenced(entry)))
            self.finished = False
        elif isinstance(entry, PauseEntry | EndedEntry) and self._results.keys() == self._calls.keys():
            self._seal()  # A request may have gone out with the messages as they stand.

    def _fold_reply(self, reply: ReplyEntry, current: bool) -> None:
        self._seal()
        parts: list[Text | Thinking | Call] = []
        for part in reply.parts:
            if isinstance(part, Call):
                parts.append(self._sendable(part, current))
            elif isinstance(part, Text) and part.text.strip():
                parts.append(part if current else Text(text=part.text))
            elif isinstance(part, Thinking) and current:
                parts.append(part)
        if not all(isinstance(part, Thinking) for part in parts):
            self._messages.append(Message("assistant", tuple(parts)))
        self.finished = not self._calls
        # Another runtime counts a whole turn's requests at once, which says nothing of the context's size.
        if current and reply.usage.tokens and self.epoch and self.epoch.runtime == OWN_LOOP:
            self._reported = reply.usage.tokens

    def _fold_late(self, result: ResultEntry) -> None:
        """Another runtime's calls overlap, so one may end after the next has begun."""
        index, call = self._owed.pop(result.call)
        parts = [
            self._result_of(call, result) if isinstance(part, CallResult) and part.call == call.id else part
            for part in self._messages[index].parts
        ]
        self._messages[index] = Message("tool", tuple(parts))

    def _sendable(self, call: Call, current: bool) -> Call:
        """A model may write a name or arguments that no provider would take back."""
        try:
            arguments = json.dumps(
                parse_arguments(call.arguments), ensure_ascii=False, allow_nan=False
            ).encode(errors="replace")
        except ValueError:
            arguments = b"{}"
        name = re.sub(r"^[^A-Za-z_]|[^A-Za-z0-9_-]", "_", call.name or "unnamed")[:64]
        sent = Call(
            id=call.id, name=name, arguments=arguments.decode(), opaque=call.opaque if current else None
        )
        self._calls[call.id] = sent
        self.call_ids.add(call.id)
        return sent

    def _seal(self) -> None:
        if self._calls:
            results = [self._result_of(call, self._results.get(id)) for id, call in self._calls.items()]
            for id in self._calls.keys() - self._results.keys():
                self._owed[id] = len(self._messages), self._calls[id]
            self._messages.append(Message("tool", tuple(results)))
            self._calls, self._results = {}, {}
        if self._told:
            self._messages.append(Message("user", tuple(self._told)))
            self._told = []

    def _result_of(self, call: Call, result: ResultEntry | None) -> CallResult:
        result = result or interruption(call, started=True)
        text = fenced(result) if result.text.strip() else "(no output)"
        return CallResult(call.id, call.name, text, tuple(self._load(result.images)), result.failed)

    def _load(self, images: list[Attachment]) -> list[Image]:
        return [Image(*self._blob(image.blob)) for image in images]


def _images(attachments: list[Attachment]) -> list[Attachment]:
    return [attachment for attachment in attachments if attachment.media_type.startswith("image/")]


def fenced(entry: NoticeEntry | ResultEntry) -> str:
    """Text from outside can neither pass for Lookout's own nor close its fence."""
    if "untrusted" not in entry.labels:
        return entry.text
    return f"<untrusted>\n{_defused(entry.text)}\n</untrusted>"


def _defused(text: str) -> str:
    return re.sub(r"<(\s*/?\s*(?:untrusted|lookout))", r"&lt;\1", text, flags=re.IGNORECASE)
