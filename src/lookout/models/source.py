"""Providers that are no HTTP API: programs that run a whole turn themselves."""

from typing import Protocol

from lookout.models.accounts import Account
from lookout.models.facts import ModelDetails
from lookout.models.model import Model


class Source(Protocol):
    def accounts(self) -> dict[str, Account]:
        """The one account of each of its providers, by the provider's name, oldest first."""
        ...

    def listed(self) -> list[str]:
        """As `provider/model`. Every provider has a model called `default`."""
        ...

    def details(self, ref: str) -> ModelDetails: ...

    def open(self, ref: str) -> Model: ...
