"""The names under which models see connectors' tools."""

import hashlib
import re

LONGEST = 64
_UNSAFE = re.compile(r"[^A-Za-z0-9_-]")


def tool_name(id: str, tool: str, *, marked: bool = False) -> str:
    """`mcp__<id>__<tool>`. A name that a provider would refuse is mended and marked with a digest of the real one,
    so it depends on no other tool and never changes."""
    name = f"mcp__{id}__{tool}"
    if not (marked or len(name) > LONGEST or _UNSAFE.search(name)):
        return name
    digest = hashlib.sha256(f"{id}/{tool}".encode()).hexdigest()[:8]
    return f"{_UNSAFE.sub('_', f'mcp__{id[:30]}__{tool}')[: LONGEST - 9]}_{digest}"
