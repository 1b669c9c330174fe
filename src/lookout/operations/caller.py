"""Who is asking. The host works this out from the connection, never from an argument."""

from typing import Literal

from lookout.system.shapes import Shape

Kind = Literal["user", "app", "agent", "chat"]
Who = frozenset[Kind]

ONLY_YOU: Who = frozenset({"user"})
YOU_AND_APPS: Who = frozenset({"user", "app"})
MODELS: Who = frozenset({"agent", "chat"})
ANYONE: Who = frozenset({"user", "app", "agent", "chat"})


class Caller(Shape, frozen=True):
    kind: Kind
    name: str
    chat: str | None = None
    agent: str | None = None
    machine: str | None = None
    """The id of the machine that the call came from, when that is another."""
    adds_projects: bool = False
    """An app's grant, which only the machine that it connects to has on record."""
    over_mcp: bool = False
    """Whoever it acts for, its answers go to a model that isn't one of Lookout's."""
    labels: tuple[str, ...] = ()
    """What its chat has read, when that chat is on another machine."""
    away: str | None = None
    """For a model on another machine: its chat there, as the JSON of a `FarChat`."""

    @property
    def is_model(self) -> bool:
        """A model at work, through a tool or its shell, rather than the user or an app acting for them."""
        return self.kind in ("agent", "chat")


USER = Caller(kind="user", name="you")
