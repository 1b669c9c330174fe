"""Prints the MCP tools as JSON, from a host that is wired but never started. `lookout mcp` lists these
while the real one is down."""

import asyncio
import json
import os
import tempfile
from pathlib import Path

from lookout.host.base import Base
from lookout.host.host import Host
from lookout.mcp_server.listing import listing
from lookout.operations.definition import Operation
from lookout.system.redactor import Redactor


async def _operations() -> dict[str, Operation]:
    with tempfile.TemporaryDirectory() as home:
        base = Base(Path(home), {}, Redactor(), os.getpid(), "tools")
        Host(base)
        base.db.close()
        return base.table.operations


if __name__ == "__main__":
    print(json.dumps(listing(asyncio.run(_operations()))))
