"""What is said to and by a model, in a form that belongs to no provider."""

from dataclasses import dataclass, field
from typing import Annotated, Any, Literal

from pydantic import Field

from lookout.system.shapes import Json, Shape


class Text(Shape):
    kind: Literal["text"] = "text"
    text: str
    opaque: Json | None = None
    """The provider's own data for this part (ids, signatures). Replayed within its epoch only."""


class Thinking(Shape):
    kind: Literal["thinking"] = "thinking"
    text: str
    opaque: Json | None = None


class Call(Shape):
    kind: Literal["call"] = "call"
    id: str
    name: str
    arguments: str
    """As the model wrote them. In a request they are always a valid JSON object."""
    opaque: Json | None = None


Said = Annotated[Text | Thinking | Call, Field(discriminator="kind")]


@dataclass(frozen=True, slots=True)
class Image:
    media_type: str
    data: bytes


@dataclass(frozen=True, slots=True)
class CallResult:
    call: str
    name: str
    text: str
    images: tuple[Image, ...] = ()
    failed: bool = False


@dataclass(frozen=True, slots=True, eq=False)
class Message:
    """A user message holds text and images; an assistant's, text, thinking and calls; a tool message,
    one result for each call of the message before it. No text is empty.

    The same object is sent at every step of an epoch, so an adapter may keep its translation in `wire`.
    """

    role: Literal["user", "assistant", "tool"]
    parts: tuple[Text | Thinking | Call | Image | CallResult, ...]
    wire: dict[str, Any] = field(default_factory=dict, repr=False)


class ToolSpec(Shape):
    name: str
    description: str
    parameters: Json


@dataclass(frozen=True, slots=True)
class Request:
    system: str
    messages: list[Message]
    tools: list[ToolSpec] = field(default_factory=list)
    effort: str | None = None
    variant: str | None = None
    cache_key: str | None = None
    """Set when later requests will extend this one: it turns prompt caching on."""
    max_output: int | None = None


class Usage(Shape):
    """The four counts never overlap: `input` leaves out what was read from or written to a cache."""

    input: int = 0
    cache_read: int = 0
    cache_write: int = 0
    output: int = 0
    dollars: float | None = Field(None, description="Null when the price is unknown.")

    @property
    def tokens(self) -> int:
        return self.input + self.cache_read + self.cache_write + self.output

    def __add__(self, other: "Usage") -> "Usage":
        prices = [usage.dollars for usage in (self, other) if usage.tokens]
        return Usage(
            input=self.input + other.input,
            cache_read=self.cache_read + other.cache_read,
            cache_write=self.cache_write + other.cache_write,
            output=self.output + other.output,
            dollars=sum(filter(None, prices)) if prices and None not in prices else None,
        )


Stop = Literal["end", "length", "refusal", "interrupted"]


@dataclass(frozen=True, slots=True)
class Reply:
    parts: list[Text | Thinking | Call]
    stop: Stop
    """`end` covers a reply with calls too. `interrupted` is ours: the turn was stopped mid-stream."""
    usage: Usage
    headers: dict[str, str] = field(default_factory=dict)
    """The response's headers, with lower-case names: they carry the plan's limits."""

    @property
    def text(self) -> str:
        return "\n\n".join(part.text for part in self.parts if isinstance(part, Text))
