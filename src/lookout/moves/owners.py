"""Which machine runs each agent that has ever moved. The record changes only by compare-and-set.

    the source offers     {machine: source, generation: 3, offer: {to: target}}
    the target takes      {machine: target, generation: 4, offer: {to: target}}
    and, having landed,   {machine: target, generation: 4, landed: [move]}

Taking and cancelling both replace the first record, so only one of them succeeds.
"""

from pydantic import Field

from lookout.chats.records import Problem
from lookout.plane.link import Link
from lookout.system.shapes import Shape

_REMEMBERED = 50


class Offer(Shape):
    move: str
    to: str
    key: str = Field("", repr=False)
    """Seals this move's archive. The record is sealed with the account key, and follows a change of it."""
    parts: int = 0
    refused: Problem | None = None


class Ownership(Shape):
    machine: str
    generation: int
    offer: Offer | None = None
    landed: list[str] = Field(default_factory=list)
    """Its latest moves. A machine that finds its own here deletes its copy; any other keeps it, read-only."""

    def is_taken(self, move: str) -> bool:
        return bool(self.offer and self.offer.move == move and self.offer.to == self.machine)

    def is_open(self, move: str) -> bool:
        return bool(self.offer and self.offer.move == move and self.offer.to != self.machine)

    def settled(self, **changes: object) -> "Ownership":
        taken = [self.offer.move] if self.offer and self.is_taken(self.offer.move) else []
        return self.model_copy(
            update={"offer": None, "landed": [*self.landed, *taken][-_REMEMBERED:], **changes}
        )


class Owners:
    def __init__(self, link: Link) -> None:
        self.bucket = link.bucket("owners")
        self._known: dict[str, tuple[int, str]] = {}

    def machine_of(self, agent: str) -> str | None:
        """As last heard. None for an agent that has never moved."""
        return self._known[agent][1] if agent in self._known else None

    def heard(self, agent: str, value: bytes, revision: int) -> Ownership:
        ownership = Ownership.model_validate_json(value)
        self._known[agent] = max(self._known.get(agent, (0, "")), (revision, ownership.machine))
        return ownership

    def forget(self) -> None:
        self._known.clear()

    async def read(self, agent: str) -> tuple[Ownership | None, int]:
        found = await self.bucket.get(agent)
        return (self.heard(agent, *found), found[1]) if found else (None, 0)

    async def swap(self, agent: str, ownership: Ownership, revision: int) -> bool:
        value = ownership.model_dump_json().encode()
        written = await (
            self.bucket.update(agent, value, revision) if revision else self.bucket.create(agent, value)
        )
        if written:
            self.heard(agent, value, written)
        return bool(written)
