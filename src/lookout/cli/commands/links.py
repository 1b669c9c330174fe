"""Opening a connector's install link."""

from typing import Annotated
from urllib.parse import quote

import typer

from lookout.cli.client import call
from lookout.cli.launch import ensure_host
from lookout.cli.window import open_window
from lookout.system.errors import Refusal

_LONGEST = 16_000
"""Characters, once escaped: the link travels in an address."""


def open(link: Annotated[str, typer.Argument(help="Such as lookout://mcp/install?…")]) -> None:
    """Open a connector's install link in the window. Nothing is added until you press Add."""
    query = f"?link={quote(link.strip(), safe='', errors='replace')}"
    if "mcp/install" not in link.lower():
        raise Refusal(
            "invalid_config", "That isn't an install link.", "One starts with lookout://mcp/install?"
        )
    if len(query) > _LONGEST:
        raise Refusal("too_large", "That link is too long to open.", "Paste it into Paste a config instead.")
    ensure_host()
    call("preview_connectors", config=link)
    open_window("/mcp/install", query)
