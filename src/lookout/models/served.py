"""A provider's model, ready to run: an adapter, the endpoint that it calls, and the model's facts."""

from dataclasses import dataclass, replace

from lookout.models.adapter import EFFORTS, Adapter
from lookout.models.endpoint import Endpoint
from lookout.models.facts import Facts
from lookout.models.messages import Reply, Request
from lookout.models.model import ModelInfo, OnDelta
from lookout.system.clock import Clock


@dataclass(slots=True)
class ServedModel:
    adapter: Adapter
    endpoint: Endpoint
    facts: Facts
    clock: Clock

    @property
    def info(self) -> ModelInfo:
        return self.facts.details

    async def respond(self, request: Request, on_delta: OnDelta) -> Reply:
        variant = request.variant if request.variant in self.info.variants else None
        request = replace(request, effort=_nearest(request.effort, self.info.efforts), variant=variant)
        reply = await self.adapter.respond(self.endpoint, request, on_delta)
        reply.usage.dollars = self.facts.dollars(reply.usage, variant, self.clock.now())
        return reply


def _nearest(effort: str | None, offered: list[str]) -> str | None:
    """A chat keeps its effort when it changes model, and models have different scales."""
    if effort not in EFFORTS:
        return None
    wanted = EFFORTS.index(effort)
    return min(offered, key=lambda other: abs(EFFORTS.index(other) - wanted), default=None)
