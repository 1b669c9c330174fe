"""A tool, defined apart from any runtime."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import Any, Generic, Literal, TypeVar

from pydantic import BaseModel, ConfigDict

from lookout.chats.cause import Cause
from lookout.models.messages import Image, ToolSpec
from lookout.operations.caller import Caller
from lookout.system.shapes import Json, Shape


class Arguments(Shape):
    model_config = ConfigDict(allow_inf_nan=False)


Given = TypeVar("Given", bound=BaseModel)


@dataclass(frozen=True)
class Use:
    """Where and for whom a call runs."""

    chat: str
    turn: int
    call: str
    folder: Path
    caller: Caller
    cause: Cause
    progress: Callable[[str], None]
    """Shows output to watchers while the call runs. It is not stored."""


@dataclass(frozen=True)
class Outcome:
    text: str
    """For the model."""
    detail: Json = field(default_factory=dict)
    """For people: a `diff`, an `exitCode`; `changed` lists the files that the call wrote."""
    images: tuple[Image, ...] = ()
    failed: bool = False
    labels: tuple[str, ...] = ()
    ends_turn: bool = False


@dataclass(frozen=True)
class Access:
    """What a call touches, which decides what may run beside it. No path means anything."""

    writes: bool
    path: Path | None = None

    def conflicts(self, other: "Access") -> bool:
        if not (self.writes or other.writes):
            return False
        if self.path is None or other.path is None:
            return True
        return self.path.is_relative_to(other.path) or other.path.is_relative_to(self.path)


@dataclass(frozen=True)
class Tool(Generic[Given]):
    """`run` raises a `Refusal` for what the model got wrong, and the model reads it as the result."""

    name: str
    description: str
    arguments: type[Given]
    run: Callable[[Given, Use], Awaitable[Outcome]]
    effect: Literal["reads", "changes"]
    """A call that `changes` waits for approval in ask mode, and is refused in plan mode."""
    access: Callable[[Given, Path], Access] | None = None
    """Given the chat's folder. Without it, a call reads or changes anything, by its `effect`."""
    resumable: bool = False
    """Running it again after a restart picks up the same work, rather than repeating it."""
    parameters: Json | None = None
    """The JSON Schema to offer, where `arguments` doesn't give it."""
    only_reads: Callable[[Given], bool] | None = None
    """Picks out the calls of a tool that `changes` which change nothing, and so run in any mode."""
    listed: bool = True
    """False keeps it out of requests. A model that has learnt its name can still call it."""
    stands_for: "Callable[[Given], tuple[Tool[Any], BaseModel]] | None" = None
    """For a tool that passes a call on: the call that it makes, which is what modes and hooks see."""

    @cached_property
    def spec(self) -> ToolSpec:
        parameters = self.parameters or schema_of(self.arguments)
        return ToolSpec(name=self.name, description=self.description, parameters=parameters)


@cache
def schema_of(arguments: type[BaseModel]) -> Json:
    schema = arguments.model_json_schema()
    lean: Json = _lean(schema, schema.pop("$defs", {}))
    return lean


def _lean(node: Any, definitions: Json) -> Any:
    """Every request carries the schemas, and not every server follows `$ref`: inline and trim them."""
    if isinstance(node, list):
        return [_lean(item, definitions) for item in node]
    if not isinstance(node, dict):
        return node
    node = {key: value for key, value in node.items() if key not in ("title", "default")}
    if len(options := [o for o in node.get("anyOf", ()) if o != {"type": "null"}]) == 1:
        del node["anyOf"]
        return _lean(options[0] | node, definitions)
    if reference := node.pop("$ref", None):
        return _lean(definitions[reference.rpartition("/")[2]] | node, definitions)
    return {
        key: {name: _lean(field, definitions) for name, field in value.items()}
        if key == "properties"
        else _lean(value, definitions)
        for key, value in node.items()
    }
