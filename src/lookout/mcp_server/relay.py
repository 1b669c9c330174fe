"""The host's end of `lookout mcp`. The socket says who asks: the user is lowered to the app that they
started, and a chat stays the chat."""

import asyncio
from collections.abc import AsyncIterator

from pydantic import Field

from lookout.mcp_server.apps import Apps, plain_name
from lookout.mcp_server.gateway import Gateway, Guest
from lookout.operations.caller import MODELS, ONLY_YOU, Caller
from lookout.operations.definition import Input, operation
from lookout.system.shapes import Json, Shape


class FromClient(Input):
    client: str = Field(description="What the MCP client calls itself.")


class ToolList(Shape):
    tools: list[Json]


class RelayCall(FromClient):
    tool: str
    arguments: Json


class Relayed(Shape):
    progress: str | None = None
    answer: Json | None = Field(None, description="In the last event.")


class RelayOperations:
    def __init__(self, apps: Apps, gateway: Gateway) -> None:
        self._apps = apps
        self._gateway = gateway

    @operation(ONLY_YOU | MODELS, reads=True)
    async def mcp_tools(self, caller: Caller, given: FromClient) -> ToolList:
        """For `lookout mcp`: the tools that its client may call."""
        return ToolList(tools=await self._guest(caller, given).tools())

    @operation(ONLY_YOU | MODELS)
    async def mcp_call(self, caller: Caller, given: RelayCall) -> AsyncIterator[Relayed]:
        """For `lookout mcp`: one tool call, with its progress. It can do no more than the caller could directly."""
        said: asyncio.Queue[str | None] = asyncio.Queue()
        calling = asyncio.create_task(self._guest(caller, given).call(given.tool, given.arguments, said.put))
        calling.add_done_callback(lambda _: said.put_nowait(None))
        try:
            while (words := await said.get()) is not None:
                yield Relayed(progress=words)
            yield Relayed(answer=await calling)
        finally:
            calling.cancel()

    def _guest(self, caller: Caller, given: FromClient) -> Guest:
        if caller.is_model:
            return Guest(self._gateway, caller, caller.chat or caller.name, tuple)
        name = plain_name(given.client)
        return self._gateway.for_app(self._apps.ensure("stdio", name, name))
