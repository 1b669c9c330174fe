"""Arguments and options that several commands share."""

import sys
from typing import Annotated, Literal

import typer

from lookout.cli import completing, output
from lookout.cli.client import call
from lookout.cli.launch import ensure_host
from lookout.cli.output import Json
from lookout.system.errors import Refusal

_CHAT = "A chat's id or the start of it, or an agent's name."

Chat = Annotated[str, typer.Argument(help=_CHAT, autocompletion=completing.chats)]
Chats = Annotated[list[str], typer.Argument(help=_CHAT, autocompletion=completing.chats)]
Agent = Annotated[
    str, typer.Argument(metavar="AGENT", help="The agent's name or id.", autocompletion=completing.agents)
]
Model = Annotated[str | None, typer.Option("--model", "-m", metavar="MODEL", help="As provider/model.")]
Effort = Annotated[str | None, typer.Option(metavar="LEVEL", help="One of the model's effort levels.")]
Mode = Annotated[
    Literal["auto", "ask", "plan"] | None,
    typer.Option(help="auto runs tools, ask waits for your approval, plan only reads."),
]
OnQuota = Annotated[
    Literal["stop", "wait", "fallback", "default"] | None,
    typer.Option(help="What the turn does when its model's plan is spent."),
]
Fallback = Annotated[
    list[str] | None,
    typer.Option(metavar="MODEL", help="A model to go on with then. Up to 4 times, in order."),
]
Title = Annotated[str | None, typer.Option(metavar="TEXT", help="At most 40 characters.")]
Project = Annotated[
    str | None, typer.Option("--project", "-p", metavar="DIR", help="A folder, or a project's name.")
]
Attach = Annotated[
    list[str] | None, typer.Option(metavar="FILE", help="Send a file with it. May be repeated.")
]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Don't ask first.")]


def given(**fields: object) -> Json:
    """The options that were given."""
    return {name: value for name, value in fields.items() if value is not None}


def settings(**fields: object) -> Json:
    """Like `given`, but the word `default` becomes null, which resets a setting."""
    return {name: None if value == "default" else value for name, value in given(**fields).items()}


def find_chat(named: str) -> Json:
    """The detail of the chat that a person means. Starts the host if need be."""
    ensure_host()
    try:
        named = call("agent", agent=named)["chat"]
    except Refusal as refusal:
        if refusal.code != "unknown_agent":
            raise
    try:
        return call("check", chat=named, limit=0)
    except Refusal as refusal:
        if refusal.code == "unknown_chat":
            refusal.next = "Give an agent's name, or at least 4 characters of an id. `lookout ls` lists them."
        raise


def confirm(loss: str, yes: bool) -> None:
    """Return only if the user agrees to something that can't be undone."""
    if yes:
        return
    if not sys.stdin.isatty():
        raise Refusal("not_confirmed", f"{loss} Nothing was changed.", "Add --yes to go ahead.")
    print(output.clean(f"{loss} Go ahead? [y/N] "), end="", file=sys.stderr, flush=True)
    if sys.stdin.readline().strip().casefold() not in ("y", "yes"):
        raise Refusal("not_confirmed", "Nothing was changed.", "Answer `y`, or add --yes, to go ahead.")
