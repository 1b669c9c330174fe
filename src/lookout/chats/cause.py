"""Who sent something, and what set it off."""

from typing import Literal

from pydantic import Field

from lookout.operations.caller import Caller
from lookout.system.ids import new_id
from lookout.system.shapes import Shape


class Sender(Shape, frozen=True):
    kind: Literal["user", "app", "agent", "chat", "routine", "lookout"]
    name: str
    chat: str | None = None
    agent: str | None = None

    @classmethod
    def of(cls, caller: Caller) -> "Sender":
        return cls(kind=caller.kind, name=caller.name, chat=caller.chat, agent=caller.agent)

    @property
    def is_person(self) -> bool:
        """The user, or an app that acts for them."""
        return self.kind in ("user", "app")


LOOKOUT = Sender(kind="lookout", name="Lookout")


class Cause(Shape, frozen=True):
    """Travels from an envelope to its turn, and on to whatever that turn starts."""

    origin: str = Field(description="What began the chain, such as `user` or `app`.")
    conversation: str = Field(default_factory=new_id, description="One id for the whole chain.")
    payer: str | None = Field(None, description="The agent whose limits the work counts against.")
