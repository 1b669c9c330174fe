"""One turn in a new chat, streamed."""

from typing import Annotated

import typer

from lookout.cli import output
from lookout.cli.arguments import (
    Attach,
    Effort,
    Fallback,
    Mode,
    Model,
    OnQuota,
    Project,
    Title,
    given,
    settings,
)
from lookout.cli.attending import attend, conclude, start_turn, turn_printer
from lookout.cli.client import call
from lookout.cli.following import Follower
from lookout.cli.inputs import project_named, schema_file, text_or_stdin, uploads
from lookout.cli.launch import ensure_host


def run(
    prompt: Annotated[str, typer.Argument(help="What to do; `-` reads stdin.")],
    project: Project = None,
    model: Model = None,
    effort: Effort = None,
    mode: Mode = None,
    on_quota: OnQuota = None,
    fallback: Fallback = None,
    worktree: Annotated[
        bool | None, typer.Option(help="Work on a branch and in a folder of its own.")
    ] = None,
    base: Annotated[
        str | None, typer.Option(metavar="REF", help="A branch, tag or HEAD for the worktree to start from.")
    ] = None,
    title: Title = None,
    attach: Attach = None,
    schema: Annotated[
        str | None, typer.Option(metavar="FILE", help="A JSON Schema that the answer must match.")
    ] = None,
    detach: Annotated[
        bool, typer.Option("--detach", "-d", help="Print the chat's id, and don't wait.")
    ] = False,
) -> None:
    """Run one turn in this folder, and stream it. Exits 0 if it ends done.

    Ctrl-C stops the turn. Closing the terminal doesn't.
    """
    request = given(
        project=project_named(project or "."),
        prompt=text_or_stdin(prompt),
        attachments=uploads(attach),
        schema=None if schema is None else schema_file(schema),
        model=model,
        effort=effort,
        mode=mode,
        worktree=worktree,
        base=base,
        title=title,
        **settings(onQuota=on_quota, fallbacks=fallback),
    )
    ensure_host()
    started = start_turn("delegate", **request)
    chat = started["chat"]
    if started["titleNote"]:
        output.note(started["titleNote"], "yellow")
    if detach:
        output.result(call("check", chat=chat), chat)
        return
    output.note(" · ".join(filter(None, (f"Chat {chat}", started["model"]))), "dim")
    if made := started["worktree"]:
        output.note(f"On {made['branch']}, in {made['path']}", "dim")
    follower = Follower(chat, 0, turn_printer())
    conclude(follower, attend(follower, turn=1))
