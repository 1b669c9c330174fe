"""The MCP server on stdio: it passes each call to the host's socket, and decides nothing itself."""

import asyncio
import json
import sys
from collections.abc import AsyncGenerator
from contextlib import aclosing

from mcp.server.stdio import stdio_server

from lookout.cli.client import Unreachable
from lookout.cli.output import Json
from lookout.mcp_server.protocol import Context, server_for
from lookout.mcp_server.toolset import Progress
from lookout.system.errors import Refusal
from lookout.system.home import PROTOCOL, find_home, socket_path

_LONGEST_LINE = 1 << 30


class _Relay:
    def __init__(self, context: Context) -> None:
        introduced = context.session.client_params
        self._client = (introduced.client_info.title or introduced.client_info.name) if introduced else ""

    async def tools(self) -> list[Json]:
        try:
            async with aclosing(_ask("mcp_tools", client=self._client)) as lines:
                tools: list[Json] = (await anext(lines))["result"]["tools"]
        except Unreachable:  # Most apps list a server's tools once, when they start.
            return await _every_tool()
        return tools

    async def call(self, tool: str, arguments: Json, progress: Progress) -> Json:
        async with aclosing(_ask("mcp_call", client=self._client, tool=tool, arguments=arguments)) as lines:
            while (event := (await anext(lines))["event"])["answer"] is None:
                await progress(event["progress"])
        answer: Json = event["answer"]
        return answer


async def _ask(operation: str, **given: object) -> AsyncGenerator[Json, None]:
    """The lines of an answer. Closing this hangs up, which ends a wait."""
    try:
        reader, writer = await asyncio.open_unix_connection(socket_path(find_home()), limit=_LONGEST_LINE)
    except OSError:
        raise Unreachable(
            "Lookout's host is down on this machine, or not up yet.",
            "Call again in a moment. If it stays down, ask the user to run `lookout up`.",
        ) from None
    try:
        writer.write(
            json.dumps({"protocol": PROTOCOL, "operation": operation, "input": given}).encode() + b"\n"
        )
        while "error" not in (line := json.loads(await reader.readuntil())):
            yield line
        raise Refusal(**line["error"])
    except (OSError, asyncio.IncompleteReadError):
        raise Unreachable(
            "Lookout went away before it answered.",
            "Call again in a moment. A change may have been made: look first, or repeat its `requestId`.",
        ) from None
    finally:
        writer.close()


async def _every_tool() -> list[Json]:
    process = await asyncio.create_subprocess_exec(
        *(sys.executable, "-P", "-m", "lookout.daemon.tools"),
        stdin=asyncio.subprocess.DEVNULL,
        stdout=asyncio.subprocess.PIPE,
    )
    printed, _ = await process.communicate()
    if process.returncode:
        raise Unreachable("Lookout isn't running, and its tools can't be listed without it.")
    tools: list[Json] = json.loads(printed)
    return tools


async def serve() -> None:
    server = server_for(_Relay)
    async with stdio_server() as (read, write):
        await server.run(read, write, server.create_initialization_options())
