"""Who is in the account, and where they meet."""

from itertools import count
from typing import Annotated

from pydantic import Field

from lookout.system.errors import Refusal
from lookout.system.shapes import Shape

LONGEST_NAME = 60
PublicKey = Annotated[str, Field(pattern=r"^[0-9a-f]{64}$")]


class Member(Shape, frozen=True):
    """Its id and user go into the server's configuration, so their form is checked."""

    id: str = Field(pattern=r"^[0-9a-f]{20}$")
    name: str = Field(min_length=1, max_length=LONGEST_NAME + 10)
    protocol: int
    version: str = Field(max_length=60)
    nats_user: str = Field(pattern=r"^U[A-Z2-7]{55}$")
    signing_key: PublicKey
    sealing_key: PublicKey


class Plane(Shape, frozen=True):
    addresses: list[str]
    pin: str | None = Field(None, description="The SHA-256 of its certificate. None for the user's own NATS.")
    guest: str | None = Field(None, description="The seed of the user that may only ask to join.")
    keeper: str | None = Field(None, description="The machine that runs it.")
    replicas: int = 1


class Roster(Shape, frozen=True):
    generation: int
    plane: Plane
    members: list[Member]
    salt: str = Field(description="Hides the keys of buckets. Unlike the account key, it never changes.")

    def member(self, id: str) -> Member | None:
        return next((member for member in self.members if member.id == id), None)

    def named(self, name: str) -> Member:
        wanted = name.casefold()
        for member in self.members:
            if wanted in (member.id, member.name.casefold()):
                return member
        raise Refusal(
            "unknown_machine",
            f"There is no machine called {name[:100]!r}.",
            f"Yours are {', '.join(member.name for member in self.members)}.",
        )

    def with_member(self, member: Member) -> "Roster":
        """Adds or replaces one. A name that another has gets a number."""
        taken = {each.name.casefold() for each in self.members if each.id != member.id}
        names = (member.name if n == 1 else f"{member.name[:LONGEST_NAME]}-{n}" for n in count(1))
        member = member.model_copy(update={"name": next(n for n in names if n.casefold() not in taken)})
        members = {each.id: each for each in self.members} | {member.id: member}
        return self.model_copy(update={"members": list(members.values())})

    def without(self, id: str) -> "Roster":
        return self.model_copy(update={"members": [each for each in self.members if each.id != id]})
