"""For scripts: any operation, and a token for HTTP."""

import json
from typing import Annotated

import typer

from lookout.cli import client, output
from lookout.cli.completing import operations
from lookout.cli.inputs import absolute, text_or_stdin
from lookout.cli.launch import ensure_host
from lookout.system.errors import Refusal, explain


def call(
    operation: Annotated[
        str, typer.Argument(help="`lookout call operations` lists them.", autocompletion=operations)
    ],
    given: Annotated[str, typer.Argument(metavar="JSON", help="Its input; `-` reads stdin.")] = "{}",
) -> None:
    """Call any operation, and print its result as JSON. A watch prints a line for each event."""
    try:
        with client.Request(operation, _input(given)) as request:
            watched = False
            while "event" in (line := request.read()):
                watched = True
                output.print_json(line["event"], compact=True)
            if not watched:
                output.print_json(line["result"])
    except BrokenPipeError:
        raise
    except Exception as error:
        output.print_json({"error": explain(error).as_json()})
        raise typer.Exit(1) from None


def _input(argument: str) -> object:
    try:
        given = json.loads(text_or_stdin(argument).lstrip("\ufeff").strip() or "{}")
    except (ValueError, RecursionError) as error:
        raise Refusal(
            "invalid_input",
            f"The input isn't JSON: {error}.",
            """Give one object, such as '{"chat": "…"}'.""",
        ) from None
    for field in ("project", "folder") if isinstance(given, dict) else ():
        if isinstance(path := given.get(field), str) and path.partition("/")[0] in (".", ".."):
            given[field] = absolute(path)
    return given


def token(name: Annotated[str, typer.Option(help="What it is for.")] = "Script") -> None:
    """Print a new bearer token, which acts as you over HTTP."""
    ensure_host()
    made = client.call("token", name=name)
    output.result(made, made["token"])
