"""A local command as the SDK's transport. The host starts it, so that it is marked, confined and ended like any other."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any

import anyio
import mcp_types
from mcp.shared.message import SessionMessage
from pydantic import ValidationError

from lookout.system.program import Program


@asynccontextmanager
async def transport_of(program: Program) -> AsyncIterator[tuple[Any, Any]]:
    arriving, read = anyio.create_memory_object_stream[SessionMessage | Exception](0)
    write, leaving = anyio.create_memory_object_stream[SessionMessage](0)

    async def receive() -> None:
        with arriving, suppress(anyio.BrokenResourceError):
            while (message := await program.receive()) is not None:
                with suppress(ValidationError):
                    parsed = mcp_types.jsonrpc_message_adapter.validate_python(message, by_name=False)
                    await arriving.send(SessionMessage(parsed))

    async def send() -> None:
        with leaving:
            async for each in leaving:
                await program.send(each.message.model_dump(mode="json", by_alias=True, exclude_unset=True))

    with read, write:
        async with anyio.create_task_group() as group:
            group.start_soon(receive)
            group.start_soon(send)
            try:
                yield read, write
            finally:
                group.cancel_scope.cancel()
