"""Reading a server's JSON, where any field may be missing, null or of another type."""

import json
import math
from typing import Any

from lookout.system.shapes import Json


def parsed(data: str | bytes) -> Any:
    """The JSON value, or None if it isn't one."""
    try:
        return json.loads(data if isinstance(data, str) else data.decode("utf-8-sig", "replace"))
    except (ValueError, RecursionError):
        return None


def record(value: object) -> Json:
    return value if isinstance(value, dict) else {}


def records(value: object) -> list[Json]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def string(value: object) -> str:
    return value if isinstance(value, str) else ""


def number(value: Any) -> float | None:
    """A finite number that isn't negative, also from text."""
    try:
        found = float(value)
    except (TypeError, ValueError, OverflowError):
        return None
    return found if math.isfinite(found) and found >= 0 else None


def count(value: object) -> int:
    return int(number(value) or 0)
