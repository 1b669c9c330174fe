"""What a server says of its own models."""

from dataclasses import dataclass, field

from lookout.models.model import ModelFailure
from lookout.models.prices import Prices


@dataclass(frozen=True, slots=True)
class Listed:
    context_tokens: int | None = None
    prices: Prices | None = None
    efforts: list[str] | None = None
    """None when the server doesn't say."""
    chats: bool = True


@dataclass(frozen=True, slots=True)
class Report:
    models: dict[str, Listed] = field(default_factory=dict)
    context_tokens: int | None = None
    """The window of a server that runs one model, under whatever name it is asked for."""
    failure: ModelFailure | None = None

    @property
    def names(self) -> list[str]:
        return [name for name, listed in self.models.items() if listed.chats]

    def of(self, name: str) -> Listed:
        return self.models.get(name) or self.models.get(f"{name}:latest") or Listed()
