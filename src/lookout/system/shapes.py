"""The base of every typed record: snake_case in Python, camelCase in JSON."""

from datetime import UTC, datetime
from functools import cache
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, PlainSerializer, ValidationError, WithJsonSchema
from pydantic.alias_generators import to_camel

Json = dict[str, Any]
DEEPEST = 100
"""Levels of JSON from outside. Python reads a thousand, but a stored record can be read back to only 200."""


def nests_too_deeply(value: object, room: int = DEEPEST) -> bool:
    inner = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return any(not room or nests_too_deeply(each, room - 1) for each in inner)


def rfc3339(moment: float) -> str:
    return datetime.fromtimestamp(moment, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def _epoch_seconds(value: object) -> object:
    if not isinstance(value, str):
        return value
    moment = datetime.fromisoformat(value)
    if moment.tzinfo is None:
        raise ValueError("a time needs its offset, such as 2027-01-31T09:00:00Z")
    return moment.timestamp()


Time = Annotated[
    float,
    BeforeValidator(_epoch_seconds),
    PlainSerializer(rfc3339, return_type=str, when_used="json"),
    WithJsonSchema({"type": "string", "format": "date-time"}),
]
"""Seconds since the epoch in Python and SQL; RFC 3339 in JSON."""


class Shape(BaseModel):
    model_config = ConfigDict(
        alias_generator=cache(to_camel),
        validate_by_name=True,
        serialize_by_alias=True,
        json_schema_serialization_defaults_required=True,
        defer_build=True,
    )


def faults(error: ValidationError) -> str:
    """What is wrong, field by field. Values are left out: one may be a key."""
    found = []
    for fault in error.errors(include_input=False, include_url=False)[:5]:
        field = ".".join(map(str, fault["loc"]))
        words = {"missing": "is required", "extra_forbidden": "is not a known field"}.get(fault["type"])
        message = fault["msg"].removeprefix("Value error, ")
        found.append(f"{field} {words}" if words else f"{field}: {message}" if field else message)
    return "; ".join(found)
