"""Does the slow work (imports, certificates, SDK clients) off the event loop, one job at a time: threads
that import the same packages together can deadlock."""

import asyncio
import importlib
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING, TypeVar

from lookout.models.adapter import Adapter
from lookout.models.endpoint import Api, Endpoint
from lookout.models.report import Report

if TYPE_CHECKING:
    from lookout.models.transport import Transport

Made = TypeVar("Made")


class Workshop:
    def __init__(self, stall_seconds: float) -> None:
        self._stall_seconds = stall_seconds
        self._thread = ThreadPoolExecutor(1, "models")
        self._transport: Transport | None = None

    async def run(self, job: Callable[[], Made]) -> Made:
        return await asyncio.get_running_loop().run_in_executor(self._thread, job)

    async def warm(self, apis: list[Api]) -> None:
        await self.run(self._connected)
        await self.run(lambda: importlib.import_module("lookout.models.catalogue"))
        for api in apis:
            await self.adapter(api, "http://localhost", "any")

    async def ask(self, endpoint: Endpoint) -> Report:
        transport = self._transport or await self.run(self._connected)
        from lookout.models import listing

        return await listing.ask(transport, endpoint)

    async def adapter(self, api: Api, base_url: str, model: str) -> Adapter:
        def make() -> Adapter:
            if api == "chat":
                from lookout.models.chat.adapter import ChatAdapter

                return ChatAdapter(self._connected(), model)
            from lookout.models.sdk.adapter import SdkAdapter

            return SdkAdapter(self._connected(), api, base_url, model)

        return await self.run(make)

    async def close(self) -> None:
        self._thread.shutdown(wait=False, cancel_futures=True)
        if self._transport:
            await self._transport.close()

    def _connected(self) -> "Transport":
        if self._transport is None:
            from lookout.models.transport import Transport

            importlib.import_module("lookout.models.listing")
            self._transport = Transport(self._stall_seconds)
        return self._transport
