"""What a request costs. A price that nobody states is unknown, never zero."""

from pydantic import Field

from lookout.models.messages import Usage
from lookout.system.shapes import Shape


class Prices(Shape):
    """Dollars for a million tokens."""

    input: float
    output: float
    cache_read: float | None = Field(None, description="The input price when null.")
    cache_write: float | None = Field(None, description="The input price when null.")

    def of(self, usage: Usage) -> float:
        read = self.input if self.cache_read is None else self.cache_read
        write = self.input if self.cache_write is None else self.cache_write
        cached = usage.cache_read * read + usage.cache_write * write
        return (usage.input * self.input + cached + usage.output * self.output) / 1e6


def prices_from(stated: dict[str, float | None], under: Prices | None = None) -> Prices | None:
    """The stated prices, over those `under` them. None unless both input and output have one."""
    known = dict(under or {}) | {name: price for name, price in stated.items() if price is not None}
    return Prices(**known) if "input" in known and "output" in known else None
