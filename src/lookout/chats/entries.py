"""What a chat's log holds. Entries are never changed once written."""

from collections.abc import Sequence
from typing import Annotated, Literal

from pydantic import ConfigDict, Field, TypeAdapter

from lookout.chats.cause import Sender
from lookout.chats.records import Ending, Problem
from lookout.models.messages import Call, Said, Stop, Text, ToolSpec, Usage
from lookout.system.shapes import Json, Shape, Time

UNTRUSTED, MAIL = "untrusted", "mail"


class Attachment(Shape):
    blob: str = Field(description="Fetch its bytes with the `attachment` operation.")
    name: str
    media_type: str
    size: int


class Logged(Shape):
    seq: int = Field(0, description="Counts from 1 in each chat, with no gaps.")
    turn: int = 0
    at: Time = 0
    labels: list[str] = Field(
        default_factory=list, description="Such as `untrusted`; what is derived inherits them."
    )


class EpochEntry(Logged):
    """From here on each request extends the last, under this prompt and these tools."""

    kind: Literal["epoch"] = "epoch"
    model: str
    account: str | None = None
    runtime: str
    prompt: str
    sections: dict[str, str] = Field(description="A digest of each section of the prompt, by name.")
    tools: list[ToolSpec]


class MessageEntry(Logged):
    kind: Literal["message"] = "message"
    envelope: str
    sender: Sender
    text: str
    attachments: list[Attachment] = Field(default_factory=list)
    note: Json = Field(default_factory=dict, description="Between agents, its `kind`: message, ask or reply.")
    preface: str = Field(
        "", description="What Lookout told the model with it: the time, the sender, the files."
    )


class NoticeEntry(Logged):
    """A row in the chat. The model reads `text`, if there is any."""

    kind: Literal["notice"] = "notice"
    topic: str
    title: str
    text: str = ""
    data: Json = Field(default_factory=dict)


class ReplyEntry(Logged):
    kind: Literal["reply"] = "reply"
    model: str
    parts: list[Said]
    stop: Stop
    usage: Usage

    @property
    def text(self) -> str:
        return "\n\n".join(part.text for part in self.parts if isinstance(part, Text))

    @property
    def calls(self) -> list[Call]:
        return [part for part in self.parts if isinstance(part, Call)]


class StartedEntry(Logged):
    """Written before a call runs, so that a restart knows what may have happened."""

    kind: Literal["started"] = "started"
    call: str


class ResultEntry(Logged):
    kind: Literal["result"] = "result"
    call: str
    name: str
    text: str
    images: list[Attachment] = Field(default_factory=list)
    detail: Json = Field(default_factory=dict)
    failed: bool = False
    interrupted: bool = False
    ends_turn: bool = False


class SummaryEntry(Logged):
    """Stands, for the model, in place of every entry before `keeps_from`."""

    kind: Literal["summary"] = "summary"
    keeps_from: int
    text: str
    requests: list[str] = Field(description="The user's latest words from the part that it replaces.")
    files: list[str]


class RewindEntry(Logged):
    """Takes back the entries from `to` up to this one."""

    kind: Literal["rewind"] = "rewind"
    to: int


class PauseEntry(Logged):
    """The turn was set aside, and goes on by itself."""

    kind: Literal["pause"] = "pause"
    problem: Problem
    until: Time | None = None


class EndedEntry(Logged):
    kind: Literal["ended"] = "ended"
    state: Ending
    started: Time
    problem: Problem | None = None
    by: Sender | None = Field(None, description="Who stopped it.")


Entry = Annotated[
    EpochEntry
    | MessageEntry
    | NoticeEntry
    | ReplyEntry
    | StartedEntry
    | ResultEntry
    | SummaryEntry
    | RewindEntry
    | PauseEntry
    | EndedEntry,
    Field(discriminator="kind"),
]
ENTRY: TypeAdapter[Entry] = TypeAdapter(Entry, config=ConfigDict(defer_build=True))


def unanswered(entries: Sequence[Entry]) -> list[tuple[Call, bool]]:
    """The last reply's calls that have no result yet, each with whether it was started."""
    started, finished = set(), set()
    for entry in reversed(entries):
        if isinstance(entry, StartedEntry):
            started.add(entry.call)
        elif isinstance(entry, ResultEntry):
            finished.add(entry.call)
        elif isinstance(entry, ReplyEntry):
            return [(call, call.id in started) for call in entry.calls if call.id not in finished]
    return []


def interruption(call: Call, started: bool, printed: str = "") -> ResultEntry:
    text = (
        "This call was interrupted before it finished. It may have partly run: check before you repeat it."
        if started
        else "This call was interrupted before it started. It did not run."
    )
    text += f" Its last output:\n{printed}" if printed else ""
    return ResultEntry(call=call.id, name=call.name, text=text, failed=True, interrupted=True)


def for_people(entry: Entry) -> Entry:
    """Without the provider's own data, which is large and means nothing outside a request."""
    if isinstance(entry, ReplyEntry):
        return entry.model_copy(
            update={"parts": [p.model_copy(update={"opaque": None}) for p in entry.parts]}
        )
    return entry
