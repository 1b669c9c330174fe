"""Context windows and prices from the data bundled with genai-prices. Slow to import; never updated
over the network."""

import re
from contextlib import suppress
from datetime import UTC, datetime

from genai_prices import types
from genai_prices.data_snapshot import get_snapshot

from lookout.models.prices import Prices, prices_from
from lookout.models.providers import Provider

_VENDORS = {"anthropic": "anthropic", "openai": "openai", "gemini": "google", "openrouter": "openrouter"}
_VENDORS_BY_API = {"anthropic": "anthropic", "responses": "openai", "gemini": "google"}
_FAST = {
    "anthropic": {"speed": "fast"},
    "openai": {"service_tier": "priority"},
    "google": {"service_tier": "priority"},
}
_SNAPSHOT = get_snapshot()


class Entry:
    """What the catalogue knows of one model. On a server that it doesn't know, a well-known name says
    what the model can hold, but not what it costs there."""

    def __init__(self, provider: Provider, name: str) -> None:
        by_address = (one.id for one in _SNAPSHOT.providers if re.match(one.api_pattern, provider.base_url))
        vendor = next(by_address, None) or _VENDORS.get(provider.name) or _VENDORS_BY_API.get(provider.api)
        self._fast = _FAST.get(vendor or "", {})
        self._sold = _find(name, vendor) if vendor else None
        known = self._sold or _find(name.rpartition("/")[2], None)
        self.context_tokens = known.context_window if known else None

    @property
    def has_fast_tier(self) -> bool:
        return bool(self._sold and any(tier.when == self._fast for tier in self._sold.price_variants or ()))

    def prices(self, now: float, prompt_tokens: int = 0, variant: str | None = None) -> Prices | None:
        if self._sold is None:
            return None
        listed = self._sold.get_prices(datetime.fromtimestamp(now, UTC), self._fast if variant else None)
        stated: dict[str, float | None] = {}
        for name in Prices.model_fields:
            price = getattr(listed, f"{name}_mtok")
            if isinstance(price, types.TieredPrices):
                price = [price.base, *(tier.price for tier in price.tiers if prompt_tokens > tier.start)][-1]
            stated[name] = None if price is None else float(price)
        return prices_from(stated)


def _find(name: str, vendor: str | None) -> types.ModelInfo | None:
    with suppress(LookupError):
        return _SNAPSHOT.find_provider_model(name, None, vendor, None)[1]
    return None
