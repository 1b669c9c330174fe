"""What one client is served. A transport knows nothing else, so any feature can offer tools of its own."""

from collections.abc import Awaitable, Callable
from typing import Any, Protocol

Progress = Callable[[str], Awaitable[None]]
"""Tells the client what a slow call is doing."""


class Toolset(Protocol):
    async def tools(self) -> list[dict[str, Any]]:
        """As `tools/list` gives them."""

    async def call(self, tool: str, arguments: dict[str, Any], progress: Progress) -> dict[str, Any]:
        """The tool's `structuredContent`. Raises a `Refusal`."""


Admit = Callable[[str, str], Toolset | None]
"""Given a bearer token and the server URL that it came to: its tools, or None if the token isn't one of ours."""
