"""A server's JSON, where any field may be missing, null or of another type."""

import json
from codecs import BOM_UTF8
from typing import Any

import orjson
from pydantic_core import from_json

from lookout.system.shapes import Json


def parsed(data: str | bytes) -> Any:
    """The JSON value, or None if it isn't one."""
    try:
        return from_json(data)
    except (
        ValueError,
        TypeError,
    ):  # Slower, but it takes a BOM, bytes that aren't UTF-8 and half a surrogate pair.
        pass
    try:
        return json.loads(
            data if isinstance(data, str) else data.removeprefix(BOM_UTF8).decode(errors="replace")
        )
    except (ValueError, RecursionError):
        return None


def dumped(value: object) -> bytes:
    try:
        return orjson.dumps(value)
    except orjson.JSONEncodeError:  # Half a surrogate pair, or a number past 64 bits.
        return json.dumps(value, separators=(",", ":"), ensure_ascii=False).encode(errors="replace")


def with_list(holder: bytes, name: str, pieces: list[bytes]) -> bytes:
    """An encoded object, with a list added whose items are encoded already. They are copied only once."""
    parts = [piece for piece in pieces if piece] or [b""]
    parts[0] = b'%b,"%b":[%b' % (holder[:-1], name.encode(), parts[0])
    parts[-1] += b"]}"
    return b",".join(parts)


def record(value: object) -> Json:
    return value if isinstance(value, dict) else {}


def records(value: object) -> list[Json]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def string(value: object) -> str:
    return value if isinstance(value, str) else ""


def number(value: Any) -> float | None:
    """A number that a count, a price or a time could be, also from text."""
    try:
        found = float(value)
    except (TypeError, ValueError, OverflowError):
        return None
    return found if 0 <= found < 1e15 else None


def count(value: object) -> int:
    return int(number(value) or 0)
