"""All that today's product offers by name, one fact a line. A later release may add lines, and drop none."""

import ast
import asyncio
import hashlib
import importlib
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Literal, get_args, get_origin

from pydantic.json_schema import models_json_schema

import lookout
from lookout.chats.tool import schema_of
from lookout.cli.main import every_command
from lookout.host.base import Base
from lookout.host.host import Host
from lookout.mcp_server.listing import listing
from lookout.store.migrations import known_migrations
from lookout.system.redactor import Redactor
from lookout.web.server import Web

REQUIRED = " !required"
"""Ends a line about an input that must be given. Those may go, and none may come to what was released."""


def offered():
    """From a process of its own: wiring a host changes how the whole process runs git."""
    command = [sys.executable, "-P", __file__]
    return set(subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout.splitlines())


def promised():
    """What a release is held to: of the error codes and variables, only those that its manual gives."""
    manual = " ".join(page.read_text() for page in (Path(__file__).parents[2] / "docs").glob("*.md"))
    words = set(re.findall(r"\w+_\w+|(?<=`)\w+(?=`)", manual))
    lines = ((line, *line.split(" ", 1)) for line in offered())
    return {line for line, kind, name in lines if kind not in ("code", "variable") or name in words}


def _lines():
    operations, routes = asyncio.run(_wired())
    tools = [(f"tool {each['name']}", each["inputSchema"]) for each in listing(operations)]
    return {
        *_commands(),
        *_in_the_source(),
        *_operations(operations.values()),
        *(line for at, schema in tools for line in _shape(at, schema, {}, given=True)),
        *(f"route {each.path} {verb}" for each in routes for verb in getattr(each, "methods", None) or ["*"]),
        *(
            f"migration {package}/{number} {hashlib.sha256(file.read_text().encode()).hexdigest()[:16]}"
            for (package, number), file in known_migrations().items()
        ),
    }


def broken(released, today):
    """What a script or a state folder from that release would meet."""
    gone = [f"gone or changed: {line}" for line in released - today if not line.endswith(REQUIRED)]
    demanded = [
        f"now required: {name}"
        for line in today - released
        if (name := line.removesuffix(REQUIRED)) != line and name.rpartition(" ")[0] in released
    ]
    return sorted(gone + demanded)


async def _wired():
    with tempfile.TemporaryDirectory() as home:
        base = Base(Path(home), {}, Redactor(), os.getpid(), "names")
        guard = Web(Host(base))._load().config.app
        base.db.close()
    return base.table.operations, guard._app.routes


def _commands():
    for words, command in every_command():
        yield f"command {words}"
        arguments = [each for each in command.params if each.param_type_name == "argument"]
        for each in command.params:
            kind = each.type_descriptor.annotation
            names = (
                [f"#{arguments.index(each) + 1}"] if each in arguments else each.opts + each.secondary_opts
            )
            for at in (f"command {words} {name}" for name in names):
                yield at
                yield from [at + REQUIRED] * each.required
                yield from [f"{at} :flag"] * getattr(each, "is_flag", False)
                yield from (f"{at} ={choice}" for choice in get_args(kind) if get_origin(kind) is Literal)


def _in_the_source():
    """Error codes, variables, and a model's tools, which hooks name."""
    source = Path(lookout.__file__).parent
    for file in source.rglob("*.py"):
        text = file.read_text()
        yield from (f"variable {name}" for name in re.findall(r"LOOKOUT_\w+", text))
        yield from (f"code {code}" for code in re.findall(r'Refusal\(\s*"(\w+)"', text))
        for node in ast.walk(ast.parse(text)) if re.search(r"\bTool\(", text) else ():
            match node:
                case ast.Call(ast.Name("Tool"), [ast.Constant(name), _, ast.Name(arguments), *_]):
                    module = ".".join(file.relative_to(source.parent).with_suffix("").parts)
                    widest = "AgentArguments" if name == "Routine" else arguments
                    schema = schema_of(getattr(importlib.import_module(module), widest))
                    yield from _shape(f"model's tool {name}", schema, {}, given=False)


def _operations(operations):
    used = [(each.input, "validation") for each in operations]
    used += [(each.output, "serialization") for each in operations]
    roots, schema = models_json_schema(list(dict.fromkeys(used)))
    for each in operations:
        at = f"{'watch' if each.streams else 'operation'} {each.name}"
        yield from (f"{at} for {who}" for who in each.who)
        yield from _shape(f"{at} input", roots[each.input, "validation"], schema["$defs"], given=True)
        yield from _shape(f"{at} output", roots[each.output, "serialization"], schema["$defs"], given=False)


def _shape(at, schema, shapes, *, given):
    """A line for each field, type and choice, at any depth. A shape within itself is not entered again."""
    yield at
    if not isinstance(schema, dict):
        return
    if name := schema.get("$ref", "").rpartition("/")[2]:
        schema, shapes = shapes[name], shapes | {name: {}}
    for option in schema.get("anyOf", []) + schema.get("oneOf", []):
        yield from _shape(at, option, shapes, given=given)
    if "type" in schema:
        yield f"{at} :{schema['type']}"
    for choice in [schema["const"]] if "const" in schema else schema.get("enum", ()):
        yield f"{at} ={choice}"
    if inner := schema.get("items") or schema.get("additionalProperties"):
        yield from _shape(f"{at} *", inner, shapes, given=given)
    for name, field in schema.get("properties", {}).items():
        yield from _shape(f"{at} {name}", field, shapes, given=given)
        if given and name in schema.get("required", ()):
            yield f"{at} {name}{REQUIRED}"


if __name__ == "__main__":
    print("\n".join(_lines()))
