"""The `Model` seam: one streamed request, which ends in a whole reply or a `ModelFailure`."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal, Protocol

from lookout.models.messages import Reply, Request
from lookout.system.shapes import Shape

OWN_LOOP = "lookout"
Streamed = Literal["text", "thinking", "arguments"]
OnDelta = Callable[[Streamed, str], None]

FailureKind = Literal[
    "rate_limit",
    "spent",
    "overload",  # Any passing fault of the server: 5xx, or an error in the stream.
    "sign_in",
    "overflow",
    "network",  # This server can't be reached, or dropped the connection.
    "offline",  # This machine has no network at all.
    "stalled",
    "rejected",  # The request itself is refused; sending it again won't help.
]


class ModelInfo(Shape):
    model: str
    """As `provider/model`."""
    provider: str
    context_tokens: int
    efforts: list[str]
    """Lowest first; empty when the model has no such setting."""
    variants: list[str]
    runtime: str = OWN_LOOP
    """The runtime that drives its turns."""


@dataclass(eq=False)
class ModelFailure(Exception):
    kind: FailureKind
    message: str
    """The cause in our words, naming the provider."""
    next: str
    words: str = ""
    """The provider's own words."""
    retry_after: float | None = None
    """Seconds, when the provider said how long to wait."""
    headers: dict[str, str] = field(default_factory=dict)

    def __str__(self) -> str:
        return self.message


class Model(Protocol):
    @property
    def info(self) -> ModelInfo: ...

    async def respond(self, request: Request, on_delta: OnDelta) -> Reply:
        """One attempt; retrying is the caller's business."""
        ...
