"""A `Toolset` as an MCP server, for either transport. The SDK is slow to import: load this when needed."""

import json
from collections.abc import Callable
from itertools import count
from typing import Any

import mcp_types as types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.shared.exceptions import MCPError

import lookout
from lookout.mcp_server.toolset import Toolset
from lookout.system.errors import Refusal
from lookout.system.prompts import prompt

Context = ServerRequestContext[Any, Any]


def server_for(toolset_of: Callable[[Context], Toolset]) -> Server[Any]:
    async def list_tools(context: Context, _: types.PaginatedRequestParams | None) -> types.ListToolsResult:
        try:
            tools = await toolset_of(context).tools()
        except Refusal as refusal:
            raise _protocol_error(types.INTERNAL_ERROR, refusal) from None
        return types.ListToolsResult(tools=[types.Tool.model_validate(tool) for tool in tools])

    async def call_tool(context: Context, given: types.CallToolRequestParams) -> types.CallToolResult:
        steps = count(1)

        async def progress(message: str) -> None:
            await context.session.report_progress(next(steps), message=message)

        try:
            return _result(await toolset_of(context).call(given.name, given.arguments or {}, progress))
        except Refusal as refusal:
            if refusal.code == "unknown_tool":
                raise _protocol_error(types.INVALID_PARAMS, refusal) from None
            return _result({"error": refusal.as_json()}, failed=True)

    server: Server[Any] = Server(
        "lookout",
        title="Lookout",
        version=lookout.__version__,
        instructions=prompt("lookout.mcp_server", "instructions"),
        get_tool_input_schema=lambda _: None,  # No tool takes a parameter as a header.
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )
    server.middleware.clear()  # The only one is telemetry.
    return server


def _result(answer: dict[str, Any], *, failed: bool = False) -> types.CallToolResult:
    text = json.dumps(answer, ensure_ascii=False, separators=(",", ":"))
    return types.CallToolResult(
        content=[types.TextContent(type="text", text=text)], structured_content=answer, is_error=failed
    )


def _protocol_error(code: int, refusal: Refusal) -> MCPError:
    return MCPError(code, f"{refusal.message} {refusal.next}", refusal.as_json())
