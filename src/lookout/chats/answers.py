"""Typed answers: a chat that was given a JSON Schema ends its turn by submitting a match."""

import asyncio
import json
from collections.abc import Iterator
from itertools import islice
from typing import Any

from pydantic import RootModel

from lookout.chats.directory import Chats
from lookout.chats.entries import NoticeEntry
from lookout.chats.records import Chat, Turn
from lookout.chats.tool import Access, Outcome, Tool, Use
from lookout.system.errors import Refusal
from lookout.system.patterns import SlowPattern, limit_schema_patterns
from lookout.system.shapes import Json

LARGEST_SCHEMA = 64 * 1024
_DESCRIPTION = (
    "Submit your answer as data. This is how you must end your turn: call it once the work is done."
)


class Submission(RootModel[Json]):
    pass


async def check_schema(schema: Json | None) -> None:
    if schema is not None and (fault := await asyncio.to_thread(_fault_in, schema)):
        raise Refusal(
            "invalid_schema",
            f"`schema` can't be used: {fault}.",
            "Pass a self-contained JSON Schema for an object.",
        )


def _fault_in(schema: Json) -> str | None:
    from jsonschema import SchemaError, validators
    from referencing import Registry
    from referencing.exceptions import Unresolvable
    from referencing.jsonschema import DRAFT202012

    if len(json.dumps(schema)) > LARGEST_SCHEMA:
        return f"it is over {LARGEST_SCHEMA // 1024} KB"
    if not isinstance(schema.get("$schema", ""), str):
        return "its $schema is not a string"
    try:
        validators.validator_for(schema).check_schema(schema)
    except SchemaError as error:
        return f"at {error.json_path}, {error.message[:200]}"
    if schema.get("type", "object") != "object":
        return "its type is not `object`"
    registry: Registry[Any] = Registry()  # It has no way to fetch, so a remote reference is unresolvable.
    resolver = registry.resolver_with_root(DRAFT202012.create_resource(schema))
    for reference in _references(schema):
        try:
            resolver.lookup(reference)
        except (Unresolvable, ValueError):
            return f"its $ref {reference[:200]!r} points to nothing in it, and nothing is fetched"
    return None


def _references(node: object) -> Iterator[str]:
    if isinstance(node, dict):
        yield from (node[key] for key in ("$ref", "$dynamicRef") if isinstance(node.get(key), str))
    for child in node.values() if isinstance(node, dict) else node if isinstance(node, list) else ():
        yield from _references(child)


def _mismatches(schema: Json, value: Json) -> list[str]:
    from jsonschema import validators
    from referencing import Registry

    limit_schema_patterns()
    errors = validators.validator_for(schema)(schema, registry=Registry()).iter_errors(value)
    try:
        return [f"at {error.json_path}, {error.message[:200]}" for error in islice(errors, 10)]
    except SlowPattern as slow:
        return [str(slow)]


class Answers:
    def __init__(self, chats: Chats) -> None:
        self._chats = chats

    def tools(self, chat: Chat) -> Iterator[Tool[Any]]:
        if chat.answer_schema is not None:
            yield Tool(
                "Submit",
                _DESCRIPTION,
                Submission,
                self._submit,
                "reads",
                access=lambda *_: Access(writes=True),
                resumable=True,
                parameters={"type": "object", **chat.answer_schema},
            )

    def before_end(self, chat: Chat, turn: Turn) -> NoticeEntry | None:
        if chat.answer_schema is None or turn.result is not None:
            return None
        text = "You have not submitted your answer. Call Submit with it now."
        return NoticeEntry(topic="submit", title="Reminded to submit its answer", text=text)

    async def _submit(self, given: Submission, use: Use) -> Outcome:
        schema, turn = self._chats.get(use.chat).answer_schema, self._chats.open_turn(use.chat)
        assert schema is not None and turn
        if wrong := await asyncio.to_thread(_mismatches, schema, given.root):
            raise Refusal(
                "schema", f"That doesn't match the schema: {'; '.join(wrong)}.", "Fix it and submit again."
            )
        self._chats.change_turn(turn, result=given.root)
        return Outcome("Submitted.", ends_turn=True)
