"""Your machines: listing them, adding one, and removing one."""

from typing import Annotated

import typer

from lookout.cli import output
from lookout.cli.arguments import Yes, confirm, given
from lookout.cli.client import call
from lookout.cli.launch import ensure_host
from lookout.cli.output import Json
from lookout.cli.tables import listing
from lookout.cli.wording import local_time, size
from lookout.system.errors import Refusal

Request = Annotated[
    list[str] | None,
    typer.Argument(metavar="[NUMBER]", help="The number or the link that the new machine printed."),
]

machines = typer.Typer(help="List your machines, add one, or remove one.")


@machines.callback(invoke_without_command=True)
def _list(context: typer.Context) -> None:
    if context.invoked_subcommand:
        return
    ensure_host()
    listed = call("machines")
    heads = ["name", "state", "version", "agents", "chats", "load", "free memory"]
    listing(listed, heads, [_row(each) for each in listed["machines"]], "")
    if not output.wants_json():
        _note_what_waits()


def _row(machine: Json) -> list[str]:
    load, online = machine["load"], machine["online"]
    state = "this machine" if machine["here"] else "online" if online else "offline"
    return [
        machine["name"],
        f"{state}, draining" if machine["drainedBy"] else state,
        machine["version"],
        str(machine["agentCount"]) if machine["agents"] else "off",
        f"{load['running']} of {machine['most']}" if online else "",
        f"{load['loadAverage']:.1f} on {load['cores']} cores" if online else "",
        size(load["freeMemory"]) if online else "",
    ]


def _note_what_waits() -> None:
    try:
        status = call("plane")
    except Refusal as refusal:
        if refusal.code != "not_allowed":
            raise
        return
    for problem in filter(None, (status["problem"], *(each["problem"] for each in status["members"]))):
        output.note(f"{problem['message']} {problem['next']}", "yellow")
    for request in status["requests"]:
        output.note(
            f"{request['name']} asks to join, with the number {request['number']}: `lookout machines approve`."
        )


@machines.command()
def add(
    name: Annotated[str | None, typer.Argument(help="What it is to be called.")] = None,
    approved: Annotated[bool, typer.Option("--approve", help="Let it in with no further approval.")] = False,
    agents_host: Annotated[bool, typer.Option("--agents-host", help="It is to run agents.")] = False,
) -> None:
    """Print the line to run on a machine that is to join yours."""
    ensure_host()
    made = call("install_line", approve=approved, agentsHost=agents_host, **given(name=name))
    output.result(made, made["line"])
    if not output.wants_json():
        then = (
            "Whoever runs it first gets in, so keep it to yourself."
            if approved
            else "Then approve it with `lookout machines approve`."
        )
        until = local_time(made["expires"])
        output.note(
            f"Install Lookout on the new machine, and run that there. It works once, until {until}. {then}"
        )


@machines.command()
def approve(request: Request = None) -> None:
    """Let in a machine that asks to join."""
    ensure_host()
    named = "".join(request or ())
    if not named:
        only = _only_request()
        try:
            confirm(
                f"{only['name']} asks to join, and gets your account key. It must show the number {only['number']}.",
                False,
            )
        except Refusal as refusal:
            refusal.next = "If it does, run `lookout machines approve NUMBER`."
            raise
        named = only["request"]
    answered = call("answer_join", request=named, approve=True)
    output.result(answered, f"{answered['name']} is approved, and joins in a moment.")


@machines.command()
def deny(request: Request = None) -> None:
    """Turn down a machine that asks to join."""
    ensure_host()
    answered = call(
        "answer_join", request="".join(request or ()) or _only_request()["request"], approve=False
    )
    output.result(answered, f"{answered['name']} is turned down, and its code is spent.")


def _only_request() -> Json:
    requests: list[Json] = call("plane")["requests"]
    if not requests:
        raise Refusal(
            "unknown_request", "No machine asks to join.", "`lookout machines add` gives the line for one."
        )
    if len(requests) > 1:
        asking = ", ".join(f"{each['name']} ({each['number']})" for each in requests)
        raise Refusal("invalid_input", f"Several machines ask to join: {asking}.", "Give the number of one.")
    return requests[0]


@machines.command()
def remove(name: Annotated[str, typer.Argument(help="The machine's name or id.")], yes: Yes = False) -> None:
    """Cut a machine off, and change the account key."""
    ensure_host()
    confirm(f"This cuts {name} off, with the agents on it, and changes your recovery key.", yes)
    removed = call("remove_machine", name=name)
    output.result(removed, f"{removed['name']} is removed. {removed['next']}")


@machines.command()
def leave(
    force: Annotated[
        bool, typer.Option("--force", help="Even if the plane can't be told, or runs here for others.")
    ] = False,
    yes: Yes = False,
) -> None:
    """Take this machine out of your account. It keeps its own agents and chats."""
    ensure_host()
    if call("plane")["members"]:
        confirm("This machine will stand alone, and the recovery key changes here and on the others.", yes)
    left = call("leave_plane", force=force)
    output.result(left, f"{left['name']} stands alone.")
