"""What differs between the three SDKs. Each is a module, imported only if a provider uses it."""

import importlib
from typing import Protocol, cast

import httpx2
from pydantic_ai.models import Model
from pydantic_ai.settings import ModelSettings

from lookout.models.endpoint import Api
from lookout.models.messages import Request
from lookout.system.shapes import Json

NO_KEY = "set-by-the-transport"
"""SDKs insist on a key, and would otherwise look for one in the environment."""


class Vendor(Protocol):
    HISTORY: str
    """The field of a request that lists the conversation."""

    def is_the_models(self, item: Json) -> bool:
        """Whether an item of that list is part of a reply."""

    def build(self, name: str, base_url: str, client: httpx2.AsyncClient) -> Model: ...

    def efforts(self, name: str) -> list[str]: ...

    def settings(self, name: str, request: Request) -> ModelSettings: ...

    def ending(self, event: Json) -> str | None:
        """If this event ends the reply: the reason, in the vendor's words."""


def vendor_for(api: Api) -> Vendor:
    return cast(Vendor, importlib.import_module(f"lookout.models.sdk.{api}"))
