"""The control plane, where your machines meet."""

from typing import Annotated

import typer

from lookout.cli import output
from lookout.cli.arguments import given
from lookout.cli.client import call
from lookout.cli.commands.hosting import register
from lookout.cli.joining import Authority, Credentials, own_nats
from lookout.cli.launch import ensure_host, in_chats_shell
from lookout.cli.output import Json
from lookout.cli.tables import facts
from lookout.cli.wording import counted

plane = typer.Typer(help="Run the control plane where your machines meet.", no_args_is_help=True)


@plane.command()
def up(
    listen: Annotated[
        str | None, typer.Option(metavar="HOST:PORT", help="0.0.0.0:7464 at first. Port 0 takes a free one.")
    ] = None,
    advertise: Annotated[
        list[str] | None,
        typer.Option(metavar="ADDRESS", help="Where other machines reach it. May be repeated."),
    ] = None,
    websocket: Annotated[
        str | None, typer.Option(metavar="HOST:PORT", help="Take WebSockets here too.")
    ] = None,
    nats: Annotated[
        list[str] | None, typer.Option(metavar="URL", help="Use your own NATS instead. May be repeated.")
    ] = None,
    replicas: Annotated[int | None, typer.Option(help="How many of its servers keep each record.")] = None,
    credentials: Credentials = None,
    authority: Authority = None,
    name: Annotated[str | None, typer.Option(help="This machine's name, if the host isn't up yet.")] = None,
    no_service: Annotated[
        bool, typer.Option("--no-service", help="Register nothing with the system.")
    ] = False,
) -> None:
    """Start a control plane in the background, and join this machine to it. It runs whenever the host does."""
    options = given(
        listen=listen, advertise=advertise or None, websocket=websocket, nats=nats or None, replicas=replicas
    ) | own_nats(credentials, authority)
    started = ensure_host(name)
    notes = register(None) if started and not no_service and not in_chats_shell() else []
    found = call("start_plane", **options)
    if found["state"] != "connected":
        _show(found)
    output.result(found, f"The control plane is up at {', '.join(found['addresses'])}")
    if not notes and not call("status")["service"]:
        notes.append("For it to come back after a reboot, run `lookout up`.")
    if not output.wants_json():
        for note in (*filter(None, notes), "Add a machine with `lookout machines add`."):
            output.note(note)


@plane.command()
def down() -> None:
    """Stop the control plane until the next `plane up`. Each machine goes on with its own work."""
    ensure_host()
    output.result(call("stop_plane"), "The control plane has stopped. `lookout plane up` starts it again.")


@plane.command()
def status() -> None:
    """Say how this machine stands with the control plane. Exits 1 unless it is connected."""
    _show(call("plane"))


@plane.command()
def via(
    address: Annotated[
        str, typer.Argument(help="HOST:PORT or a URL. `default` goes back to the plane's own.")
    ],
) -> None:
    """Reach the plane at another address, such as a tunnel's, or its new one."""
    ensure_host()
    _show(call("reach_plane", via=None if address == "default" else address))


def _show(found: Json) -> None:
    server, members, waiting = found["server"], found["members"], found["waiting"]
    state = {
        "alone": f"{found['name']} stands alone. `lookout plane up` starts a control plane.",
        "waiting": f"{found['name']} waits for approval to join. Its number is {waiting and waiting['number']}.",
        "removed": f"{found['name']} stands alone.",
    }.get(found["state"], f"{found['name']} is {found['state']}.")
    runner = next((each["name"] for each in members if each["runsThePlane"]), None)
    details = facts(
        address=", ".join(found["addresses"]),
        via=found["via"],
        plane=f"your own NATS, with {counted(found['replicas'], 'replica')}"
        if found["ownNats"]
        else runner and f"on {runner}",
        server=f"nats-server {server['version']}, as pid {server['pid']}, on {server['listen']}"
        if server and server["pid"]
        else None,
        machines=f"{sum(each['online'] for each in members)} of {len(members)} online" if members else None,
        requests=", ".join(f"{each['name']} ({each['number']})" for each in found["requests"]),
    )
    problem = found["problem"] and f"{found['problem']['message']} {found['problem']['next']}"
    output.result(found, "\n".join(filter(None, (state, problem, details))))
    raise typer.Exit(0 if found["state"] == "connected" else 1)
