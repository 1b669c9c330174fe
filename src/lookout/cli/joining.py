"""What the commands that start or join a control plane share."""

import sys
from typing import Annotated

import typer

from lookout.cli import output
from lookout.cli.arguments import given
from lookout.cli.client import call
from lookout.cli.inputs import text_file
from lookout.cli.output import Json
from lookout.system.errors import Refusal

Credentials = Annotated[
    str | None,
    typer.Option(
        metavar="FILE", help="For a NATS of your own: a .creds file, an nkey seed, user:password or a token."
    ),
]
Authority = Annotated[
    str | None,
    typer.Option("--ca", metavar="FILE", help="For a NATS of your own: its authority's certificate."),
]


def own_nats(credentials: str | None, authority: str | None) -> Json:
    return given(
        credentials=credentials and text_file(credentials), authority=authority and text_file(authority)
    )


def see_through(status: Json) -> Json:
    """Say how a request to join stands. At a terminal, wait for its answer."""
    if waiting := status["waiting"]:
        if output.wants_json():
            return status
        output.note(f"{status['name']} has asked to join. Its number is {waiting['number']}.", "bold")
        output.note(
            "On one of your machines, approve it in Settings › Machines, or run "
            f"`lookout machines approve {waiting['number'].replace(' ', '')}`.\nIts link is {waiting['link']}"
        )
        if not sys.stdin.isatty():
            output.note("It joins as soon as you do.")
            return status
        output.note("Waiting. If you press Ctrl-C, it still joins once you approve.", "dim")
        status = call("await_join")
    if not status["members"]:
        if status["problem"]:
            raise Refusal(**status["problem"])
        raise Refusal("join_withdrawn", "The request to join was withdrawn.", "Join with a new code.")
    if not output.wants_json():
        others = ", ".join(each["name"] for each in status["members"] if not each["here"])
        output.note(f"{status['name']} has joined {others}, and shares their recovery key from now on.")
        if problem := status["problem"]:
            output.note(f"It isn't connected yet. {problem['message']}", "yellow")
    return status
