"""A server's tools and results, in forms that every model provider takes. One bad schema would fail a whole request."""

import base64
import json
import re
from collections.abc import Iterator
from typing import Any

import mcp_types
from jsonschema import Draft202012Validator
from jsonschema.exceptions import SchemaError

from lookout.connectors.connector import Listed, Result
from lookout.connectors.wire.images import image_of
from lookout.models.loose import record
from lookout.models.messages import Image
from lookout.system.shapes import Json
from lookout.system.text import head_and_tail

LONGEST_DESCRIPTION = 4000
MOST_IMAGES = 8
_FIELD = re.compile(r"[A-Za-z0-9_.-]{1,64}")
_NOT_AT_THE_TOP = ("anyOf", "oneOf", "allOf", "enum", "not", "$schema")


def sound(text: str) -> str:
    return text.encode(errors="replace").decode()


def listed(tool: mcp_types.Tool) -> Listed:
    hints = tool.annotations or mcp_types.ToolAnnotations()
    description = head_and_tail(sound(tool.description or ""), LONGEST_DESCRIPTION)
    given = sound(json.dumps(tool.input_schema, ensure_ascii=False))
    if (parameters := _portable(json.loads(given))) is None:
        parameters = {"type": "object", "properties": {}, "additionalProperties": True}
        description += f"\nIts arguments follow this schema: {given[:LONGEST_DESCRIPTION]}"
    return Listed(
        name=sound(tool.name),
        title=sound(tool.title or hints.title or "")[:200] or None,
        description=description,
        parameters=parameters,
        reads=hints.read_only_hint is True,
        open_world=hints.open_world_hint is not False,
    )


def _portable(schema: Json) -> Json | None:
    try:
        Draft202012Validator.check_schema(schema)
    except (SchemaError, RecursionError):
        return None
    choices = [each for key in ("anyOf", "oneOf", "allOf") for each in schema.get(key, ())]
    fields = {k: v for each in [*choices, schema] for k, v in record(record(each).get("properties")).items()}
    schema = {key: value for key, value in schema.items() if key not in _NOT_AT_THE_TOP}
    schema |= {"type": "object", "properties": fields}
    for node in _nodes(schema):
        if node.get("type") == "array":
            node.setdefault("items", {})
        if isinstance(reference := node.get("$ref"), str) and not _resolves(schema, reference):
            return None
    return schema if all(map(_FIELD.fullmatch, fields)) and (fields or not choices) else None


def _nodes(node: Any) -> Iterator[Json]:
    if isinstance(node, dict):
        yield node
    for child in node.values() if isinstance(node, dict) else node if isinstance(node, list) else ():
        yield from _nodes(child)


def _resolves(schema: Any, reference: str) -> bool:
    start, *steps = reference.split("/")
    for step in steps:
        schema = record(dict(enumerate(schema)) if isinstance(schema, list) else schema)
        schema = {str(key): value for key, value in schema.items()}.get(step)
    return start == "#" and schema is not None


def result_of(answer: mcp_types.CallToolResult) -> Result:
    texts: list[str] = []
    images: list[Image] = []
    files: list[tuple[str, bytes]] = []

    def keep(media_type: str | None, encoded: str) -> None:
        try:
            data = base64.b64decode(encoded + "==")
        except ValueError:
            return texts.append("[An attachment could not be decoded.]")
        if len(images) < MOST_IMAGES and (image := image_of(data)):
            return images.append(image)
        return files.append((media_type or "application/octet-stream", data))

    for block in answer.content:
        match block:
            case mcp_types.TextContent():
                texts.append(block.text)
            case mcp_types.ImageContent() | mcp_types.AudioContent():
                keep(block.mime_type, block.data)
            case mcp_types.ResourceLink():
                texts.append(f"{block.title or block.name}: {block.uri} {block.description or ''}".strip())
            case mcp_types.EmbeddedResource(resource=mcp_types.TextResourceContents() as resource):
                texts.append(f"{resource.uri}:\n{resource.text}")
            case mcp_types.EmbeddedResource(resource=mcp_types.BlobResourceContents() as blob):
                keep(blob.mime_type, blob.blob)
    if answer.structured_content is not None and not texts:
        texts.append(json.dumps(answer.structured_content, ensure_ascii=False))
    return Result(sound("\n".join(texts)), bool(answer.is_error), tuple(images), tuple(files))
