"""Where features plug into chats. The host fills these lists; each runs in the order it was filled."""

from collections.abc import Awaitable, Callable, Iterable, Mapping
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass, field
from datetime import UTC, tzinfo
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel

from lookout.chats.cause import Cause
from lookout.chats.entries import NoticeEntry
from lookout.chats.inbox import Envelope
from lookout.chats.records import Chat, Turn
from lookout.chats.tool import Outcome, Tool, Use
from lookout.models.messages import Reply
from lookout.system.errors import Refusal
from lookout.system.shapes import Json


@dataclass(frozen=True)
class Section:
    """A part of the prompt. When its text changes within an epoch, the model gets it as a notice."""

    name: str
    text: str
    changed: str
    """The title of that notice."""
    lines: Mapping[str, str] | None = None
    """For a list: the lines of `text` that can change, by name. The notice then has only the difference."""
    file: Path | None = None
    """The file that it was read from."""


@dataclass(frozen=True)
class Hold:
    """The envelope waits. Whoever held it calls `Turns.advance` when it may go."""

    state: Literal["queued", "held"] = "queued"


@dataclass
class Passage:
    """One request on its way to a model.

    A gate is a context manager around it. Going in, it may reserve something, change `model`,
    `effort` or `account`, or raise `Halt`. Coming out it sees `reply`, or the `ModelFailure`, which it
    may answer with `Again`.
    """

    chat: Chat
    turn: Turn | None
    cause: Cause
    purpose: str
    """`step`, or the job that it serves: `title`, `summary`."""
    model: str
    tokens: int
    """About how many it sends."""
    labels: frozenset[str] = frozenset()
    effort: str | None = None
    account: str | None = None
    reply: Reply | None = None
    refused_by: set[tuple[str, str]] = field(default_factory=set)
    """Each account and model that has turned this request down."""


class Again(Exception):
    """Sends a request that failed through the gates once more, for them to find it another way."""


@dataclass(frozen=True)
class Pending:
    """A call whose arguments are sound, about to run."""

    tool: Tool[Any]
    given: BaseModel
    use: Use


Proceed = Callable[[], Awaitable[Outcome]]


@dataclass
class Seams:
    zone: Callable[[], tzinfo] = lambda: UTC
    """The user's, in which a model is told the time. A server's own is often another."""
    tools: list[Callable[[Chat], Iterable[Tool[Any]]]] = field(default_factory=list)
    sections: list[Callable[[Chat], Iterable[Section]]] = field(default_factory=list)
    """Like `tools`, asked before every step, so they must be quick."""
    may_show: list[Callable[[Chat, Section], bool]] = field(default_factory=list)
    """A section is left out unless all agree."""
    screen: list[Callable[[Chat, Envelope], Envelope]] = field(default_factory=list)
    """Each gives what a chat may have of a new envelope, or raises a `Refusal`."""
    admit: list[Callable[[Chat, Envelope], Hold | Refusal | None]] = field(default_factory=list)
    """A refusal turns a new envelope away, and holds one that was already accepted."""
    with_message: list[Callable[[Chat, str], Iterable[str]]] = field(default_factory=list)
    """Given a message or a routine's prompt as it is delivered: what else the model reads with it."""
    started: list[Callable[[Chat, Turn], None]] = field(default_factory=list)
    """In the transaction that begins a turn. One may park it there, and then nothing runs."""
    prepare: list[Callable[[Chat, Turn], Awaitable[None]]] = field(default_factory=list)
    """Before a turn runs, and again whenever it resumes. A failure ends the turn and keeps its message."""
    gates: list[Callable[[Passage], AbstractAsyncContextManager[None]]] = field(default_factory=list)
    answered: list[Callable[[Passage, Reply], None]] = field(default_factory=list)
    """In the transaction that stores a model's reply."""
    around_tool: list[Callable[[Pending, Proceed], Awaitable[Outcome]]] = field(default_factory=list)
    command_env: list[Callable[[Chat, dict[str, str]], None]] = field(default_factory=list)
    before_end: list[Callable[[Chat, Turn], NoticeEntry | None]] = field(default_factory=list)
    """The model has finished. A notice makes it go on, once in a turn for each topic."""
    finishing: list[Callable[[Chat, Turn], Awaitable[None]]] = field(default_factory=list)
    """The model is done, and the turn is about to end as `done`."""
    waiting: list[Callable[[Chat, Turn], None]] = field(default_factory=list)
    """In the transaction in which a turn starts to wait: for an answer, a retry or a plan."""
    settled: list[Callable[[Chat, Turn], None]] = field(default_factory=list)
    """In the transaction that ends a turn."""
    stopping: list[Callable[[Chat], Awaitable[None]]] = field(default_factory=list)
    """The chat is being stopped or deleted: end its work."""
    stopped: list[Callable[[Chat], None]] = field(default_factory=list)
    """In the transaction that records a stop, whether or not there was a turn to end."""
    describe: list[Callable[[Chat], Json]] = field(default_factory=list)
    """Fields of the chat's row. `background: True` says that work of its own is still going."""
