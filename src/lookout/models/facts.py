"""What is known of one model. The user's word comes first, then the server's, then the catalogue's."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from pydantic import Field

from lookout.models.adapter import USUAL_EFFORTS
from lookout.models.messages import Usage
from lookout.models.model import ModelInfo
from lookout.models.prices import Prices, prices_from
from lookout.models.providers import Provider
from lookout.models.report import Listed, Report
from lookout.system.shapes import Shape

if TYPE_CHECKING:
    from lookout.models.catalogue import Entry

DEFAULT_CONTEXT_TOKENS = 128_000
ContextSource = Literal["override", "server", "catalogue", "environment", "default"]


class Overrides(Shape):
    context_tokens: int | None = None
    input_price: float | None = None
    output_price: float | None = None
    cache_read_price: float | None = None
    cache_write_price: float | None = None

    @property
    def prices(self) -> dict[str, float | None]:
        given = {name: getattr(self, f"{name}_price") for name in Prices.model_fields}
        return {name: price for name, price in given.items() if price is not None}


class ModelDetails(ModelInfo):
    context_source: ContextSource = Field(description="Who gave contextTokens.")
    prices: Prices | None = Field(description="Null when unknown.")


@dataclass(frozen=True, slots=True)
class Facts:
    details: ModelDetails
    overrides: Overrides
    listed: Listed
    entry: "Entry"

    def dollars(self, usage: Usage, variant: str | None, now: float) -> float | None:
        if usage.dollars is not None and not self.overrides.prices:
            return usage.dollars
        usual = self.listed.prices or self.entry.prices(now, usage.tokens - usage.output, variant)
        prices = prices_from(self.overrides.prices, usual)
        return prices.of(usage) if prices and usage.tokens else None


def gather(
    provider: Provider, name: str, overrides: Overrides, report: Report, assumed: int | None, now: float
) -> Facts:
    """Imports heavy libraries: call it off the event loop."""
    from lookout.models.catalogue import Entry

    entry, listed = Entry(provider, name), report.of(name)
    windows: list[tuple[int | None, ContextSource]] = [
        (overrides.context_tokens, "override"),
        (listed.context_tokens or report.context_tokens, "server"),
        (entry.context_tokens, "catalogue"),
        (assumed, "environment"),
        (DEFAULT_CONTEXT_TOKENS, "default"),
    ]
    tokens, source = next((tokens, source) for tokens, source in windows if tokens)
    if provider.api == "chat":
        efforts = USUAL_EFFORTS if listed.efforts is None else listed.efforts
        fast = provider.name == "openrouter"
    else:
        from lookout.models.sdk.vendors import vendor_for

        efforts, fast = vendor_for(provider.api).efforts(name), entry.has_fast_tier
    details = ModelDetails(
        model=f"{provider.name}/{name}",
        provider=provider.name,
        context_tokens=tokens,
        context_source=source,
        efforts=efforts,
        variants=["fast"] if fast else [],
        prices=prices_from(overrides.prices, listed.prices or entry.prices(now)),
    )
    return Facts(details, overrides, listed, entry)
