"""What the scripted model server's four formats share: the steps of a script, a request read into
neutral blocks, and the rules that every provider holds a conversation to."""

import hashlib
import json
import re
import threading
from collections import Counter
from dataclasses import dataclass, field

TOOL_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_-]{0,63}")


@dataclass(frozen=True)
class ScriptedCall:
    name: str
    arguments: str


@dataclass(frozen=True)
class Say:
    text: str
    calls: tuple
    thinking: str | None
    stop: str | None
    usage: tuple | None
    headers: dict


@dataclass(frozen=True)
class Fail:
    kind: str
    retry_after: float | None
    in_stream: bool
    headers: dict


@dataclass(frozen=True)
class Raw:
    status: int
    body: object
    headers: dict


class Hold:
    """Streams `text`, then keeps the request open until `release()`, and finishes with `step`."""

    def __init__(self, step="Done.", text=""):
        self.step = step
        self.text = text
        self.reached = threading.Event()
        self.released = threading.Event()
        self.abandoned = threading.Event()
        """Set if the client hangs up while it is held."""

    def release(self):
        self.released.set()


def call(name, /, **arguments):
    return ScriptedCall(name, json.dumps(arguments))


def raw_call(name, arguments_text):
    return ScriptedCall(name, arguments_text)


def say(text="", *calls, thinking=None, stop=None, usage=None, headers=None):
    """`stop` is "length" or "refusal"; `usage` is (input, cache read, cache write, output)."""
    return Say(text, calls, thinking, stop, usage, headers or {})


def fail(kind, retry_after=None, in_stream=False, headers=None):
    assert kind in ("rate_limit", "spent", "overload", "sign_in", "overflow", "rejected", "drop", "stall")
    return Fail(kind, retry_after, in_stream, headers or {})


def raw(status, body, headers=None):
    """Text and bytes are sent as they are, anything else as JSON."""
    return Raw(status, body, headers or {})


@dataclass(frozen=True)
class Item:
    """One block. A call's `text` is its arguments; an image's `data` is its base64."""

    role: str
    kind: str
    text: str = ""
    name: str = ""
    id: str = ""
    signature: str = ""
    data: str = field(default="", repr=False)


@dataclass
class Seen:
    api: str
    model: str
    body: dict = field(repr=False)
    headers: dict = field(repr=False)
    system: str = field(repr=False)
    definitions: list = field(repr=False)
    """The tools as they were sent, less cache marks."""
    items: list
    usage: tuple | None = None
    port: int = 0
    """The client's port: requests that share one shared a connection."""
    resets: int = 0
    """How often the server had been reset when it came."""

    @property
    def tools(self):
        return [tool.get("name", "") for tool in self.definitions]

    @property
    def results(self):
        return [item.text for item in self.items if item.kind == "result"]

    @property
    def text(self):
        return "\n".join([self.system, *(item.text for item in self.items)])

    @property
    def last(self):
        spoken = [index for index, item in enumerate(self.items) if item.role == "assistant"]
        return "\n".join(item.text for item in self.items[spoken[-1] + 1 if spoken else 0 :])

    def extends(self, earlier):
        head = (self.model, self.system, self.definitions, self.items[: len(earlier.items)])
        return head == (earlier.model, earlier.system, earlier.definitions, earlier.items)


def sign(*facts):
    return hashlib.sha256(repr(facts).encode()).hexdigest()[:48]


def blocks(content, kind="text"):
    """Content as a list: most formats allow a bare string for one text block."""
    return [{"type": kind, "text": content}] if isinstance(content, str) else content or []


def halves(text):
    return [piece for piece in (text[: len(text) // 2], text[len(text) // 2 :]) if piece]


def common_faults(seen, id_pattern):
    for name in [*seen.tools, *(item.name for item in seen.items if item.kind == "call")]:
        if not TOOL_NAME.fullmatch(name):
            yield f"bad tool name {name!r}"
    for id, count in Counter(item.id for item in seen.items if item.kind == "call").items():
        if count > 1:
            yield f"duplicate call id {id!r}"
        if not re.fullmatch(id_pattern, id):
            yield f"bad call id {id!r}"
    if any(item.kind == "text" and not item.text.strip() for item in seen.items):
        yield "empty text block"
    if not seen.items or seen.items[-1].role == "assistant":
        yield "the conversation must end with a user message"
    yield from _unpaired(seen.items)


def _unpaired(items):
    waiting, answering = [], False
    for item in [*items, Item("user", "text")]:
        if item.kind == "result":
            answering = True
            if item.id in waiting:
                waiting.remove(item.id)
            else:
                yield f"unpaired result {item.id!r}"
        elif item.role == "user" or (item.role == "assistant" and answering):
            yield from (f"unpaired call {id!r}" for id in waiting)
            waiting, answering = [], False
        if item.kind == "call":
            waiting.append(item.id)
