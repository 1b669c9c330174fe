"""What a feature tells sync about its items. An item is a name and a text; None is an item that isn't there."""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import ClassVar, Literal

Side = Literal["mine", "theirs"]
Page = Literal["rules", "memory", "connectors", "skills", "plugins"]


class Kind(ABC):
    name: ClassVar[str]
    page: ClassVar[Page]
    changes: ClassVar[tuple[str, ...]]
    """The kinds of change event that may mean that one of its items has changed."""

    @abstractmethod
    async def all(self) -> Mapping[str, str | None]:
        """Only to find what has changed. Whatever is then done goes by `get`."""

    @abstractmethod
    def get(self, name: str) -> str | None:
        """As it is this instant. It refuses for one that can't be read, so that none is taken for deleted."""

    @abstractmethod
    def put(self, name: str, value: str | None) -> None:
        """Runs in a transaction."""

    @abstractmethod
    def title(self, name: str) -> str: ...

    def show(self, value: str) -> str:
        """For the user to choose by, so never a token."""
        return value

    def digest(self, value: str | None) -> str:
        return "" if value is None else hashlib.sha256(value.encode()).hexdigest()[:32]

    def settle(self, name: str, agreed: str, mine: str | None, theirs: str | None) -> Side | None:
        """Both sides have changed it since the digest `agreed`. The one to keep, if the other holds nothing that
        the user could miss."""
        return None

    def concerns(self, name: str) -> bool:
        """Whether this machine takes the item, if it doesn't have it yet."""
        return True

    def is_lost(self) -> bool:
        """The very place where its items are kept is gone. They are then fetched again, not deleted everywhere."""
        return False
