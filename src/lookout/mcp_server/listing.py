"""An operation as `tools/list` describes it."""

from collections.abc import Mapping
from typing import Any

from pydantic.json_schema import GenerateJsonSchema

from lookout.mcp_server.catalogue import DESTRUCTIVE, IDEMPOTENT, OFFERS, OPEN_WORLD, Offer
from lookout.operations.definition import Operation
from lookout.system.shapes import Json

_REFUSAL = {
    "type": "object",
    "properties": {name: {"type": "string"} for name in ("code", "message", "next")},
    "required": ["code", "message", "next"],
}


class _Lean(GenerateJsonSchema):
    """Every word of a schema is paid for in each request of the app's model."""

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


def listing(operations: Mapping[str, Operation]) -> list[Json]:
    """Takes a moment: call it off the event loop."""
    return [_tool(offer, operations[offer.operation]) for offer in OFFERS.values()]


def _tool(offer: Offer, operation: Operation) -> Json:
    return {
        "name": offer.tool,
        "title": offer.line,
        "description": f"{operation.description} {offer.advice}".strip(),
        "inputSchema": _input(offer, operation),
        "outputSchema": _output(operation),
        "annotations": {
            "readOnlyHint": operation.reads,
            "destructiveHint": operation.name in DESTRUCTIVE,
            "idempotentHint": operation.reads or operation.name in IDEMPOTENT,
            "openWorldHint": operation.name in OPEN_WORLD,
        },
    }


def _input(offer: Offer, operation: Operation) -> Json:
    schema = operation.input.model_json_schema(schema_generator=_Lean)
    schema = _inlined(schema, schema.pop("$defs", {}))
    fields, required = schema["properties"], schema.get("required", [])
    for name, value in offer.defaults.items():
        fields[name]["default"] = value
    for field in fields.values():
        if field.get("default", ...) is None:  # Null often resets what leaving it out would keep.
            del field["default"]
    if operation.reads:
        del fields["requestId"]
    order = sorted(fields, key=lambda name: (name not in required, name in ("machine", "requestId")))
    return {
        "type": "object",
        "properties": {name: fields[name] for name in order},
        "required": required,
        "additionalProperties": False,
    }


def _inlined(node: Any, definitions: Json) -> Any:
    """Several model APIs refuse a `$ref` in a tool's parameters."""
    if isinstance(node, list):
        return [_inlined(each, definitions) for each in node]
    if not isinstance(node, dict):
        return node
    if "$ref" in node:
        node = definitions[node["$ref"].rpartition("/")[2]] | node
    return {key: _inlined(value, definitions) for key, value in node.items() if key != "$ref"}


def _output(operation: Operation) -> Json:
    """The result, or a refusal: some clients hold a tool's errors to this schema too."""
    schema = operation.output.model_json_schema(mode="serialization", schema_generator=_Lean)
    own = schema["properties"].get("error")
    schema["properties"]["error"] = {"anyOf": [own, _REFUSAL]} if own else _REFUSAL
    schema["anyOf"] = [{"required": schema.pop("required", [])}, {"required": ["error"]}]
    return schema
