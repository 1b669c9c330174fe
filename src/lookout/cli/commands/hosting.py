"""The host itself: up, down, and how it is."""

from typing import Annotated

import typer

from lookout.cli import output
from lookout.cli.arguments import given
from lookout.cli.client import call
from lookout.cli.inputs import text_or_stdin
from lookout.cli.joining import Authority, Credentials, own_nats, see_through
from lookout.cli.launch import (
    become_host,
    daemon_command,
    ends_with_host,
    ensure_host,
    in_chats_shell,
    stop_host,
)
from lookout.cli.output import Json
from lookout.cli.providing import store_keys, unread_keys
from lookout.cli.service import registered, service_here
from lookout.cli.wording import counted
from lookout.system.errors import Refusal
from lookout.system.home import find_home

_SIGNS = {"ok": ("✓", None), "warning": ("!", "yellow"), "problem": ("✗", "red")}


def up(
    no_service: Annotated[
        bool, typer.Option("--no-service", help="Register nothing with the system.")
    ] = False,
    foreground: Annotated[bool, typer.Option("--foreground", help="Run the host in this process.")] = False,
    name: Annotated[str | None, typer.Option(help="This machine's name.")] = None,
    agents_host: Annotated[bool, typer.Option("--agents-host", help="Run agents on this machine.")] = False,
    join: Annotated[
        str | None,
        typer.Option(metavar="CODE", help="Join your other machines. `lookout machines add` makes a code."),
    ] = None,
    via: Annotated[
        str | None,
        typer.Option(metavar="ADDRESS", help="Reach the control plane here, not where the code says."),
    ] = None,
    credentials: Credentials = None,
    authority: Authority = None,
    keep_keys: Annotated[
        bool | None,
        typer.Option(
            "--store-keys/--no-store-keys", help="Whether to store this shell's keys for the service."
        ),
    ] = None,
) -> None:
    """Start the host, and return once it answers. It is registered as a service, so that it comes back after a
    crash and at login."""
    joining = given(via=via) | own_nats(credentials, authority)
    if join is not None:
        joining |= given(code=text_or_stdin(join), name=name, agentsHost=agents_host)
    elif joining:
        raise Refusal("invalid_input", "--via, --credentials and --ca go with --join.", "Add `--join CODE`.")
    if foreground:
        if joining or agents_host:
            _set_up_first(name, joining, agents_host)
        become_host(name)
    started = ensure_host(name)
    plane = _set_up(joining, agents_host)
    notes = [] if no_service or in_chats_shell() else register(keep_keys)
    joined = {"plane": see_through(plane)} if plane else {}
    found = call("status")
    output.result(
        found | {"alreadyUp": not started} | joined,
        f"Lookout is {'up' if started else 'already up'} at {found['url']}",
    )
    if plane and name and plane["members"] and name != found["machine"]:
        notes.append(f"Another machine is called {name}, so this one is {found['machine']}.")
    elif not plane and not started and name and name != found["machine"]:
        notes.append(f"It is still called {found['machine']}. To rename it, run `lookout down` first.")
    if not found["providers"] and not output.wants_json():
        notes.append(unread_keys() or "No model is set up yet. Run `lookout provider add NAME`.")
    for note in filter(None, notes):
        output.note(note)


def _set_up(joining: Json, agents_host: bool) -> Json | None:
    plane = call("join_plane", **joining) if joining else None
    if agents_host:
        call("configure_machine", agents=True)
    return plane


def _set_up_first(name: str | None, joining: Json, agents_host: bool) -> None:
    """Through a host of its own, as this process is to become one. A container runs the same line at each start."""
    if ensure_host(name, detached=True):
        try:
            if plane := _set_up({} if call("plane")["members"] else joining, agents_host):
                see_through(plane)
        finally:
            stop_host(0)


def register(keep_keys: bool | None) -> list[str | None]:
    """Hand the running host over to the system. Returns what the user should know."""
    service = service_here()
    if not (service and service.works()):
        return [
            "No systemd or launchd session was found, so it runs detached. Run `lookout up` after a reboot."
        ]
    lacking, notes = store_keys(keep_keys), [service.register(daemon_command(None))]
    if lacking:
        return [
            *notes,
            f"It starts at login, but without the keys of {', '.join(lacking)}. This host keeps them, and {service.name} "
            "doesn't watch over it. To change both, run `lookout up --store-keys` in a shell that has them.",
        ]
    if call("status")["service"]:
        return notes
    if ends_with_host():
        return [
            *notes,
            f"It starts at login. For {service.name} to watch over it now, run `lookout up` in a terminal outside Lookout.",
        ]
    stop_host(600)
    ensure_host()
    return [*notes, f"It is a {service.name} service now: it comes back after a crash, and at login."]


def down() -> None:
    """Stop the host, with its control plane, and remove its service. Turns in flight go on when it next starts."""
    service = None if in_chats_shell() else registered()
    if service and ends_with_host():  # There is no afterwards for this command.
        service.remove()
    stopped = stop_host(0)
    if not in_chats_shell():
        from lookout.system.plane_process import end_plane

        end_plane(find_home())  # One that a crashed host left.
    if service:
        service.remove()
    words = "Lookout has stopped." if stopped else "Lookout isn't running."
    output.result(
        {"stopped": stopped}, words + (f" Its {service.name} service is removed." if service else "")
    )


def status() -> None:
    """Say whether the host is up, and what it holds. Exits 1 if it is down."""
    found = call("status")
    output.result(found, _in_words(found))


def _in_words(found: Json) -> str:
    chats = counted(sum(found["chats"].values()), "chat")
    states = ", ".join(f"{count} {state}" for state, count in found["chats"].items())
    lines = [
        f"Lookout {found['version']} is up at {found['url']}",
        f"On {found['machine']}, as pid {found['pid']}{' (a service)' if found['service'] else ''}, in {found['home']}",
        f"{counted(found['projects'], 'project')}, {counted(found['agents'], 'agent')}, {chats}"
        + (f" ({states})" if states else ""),
    ]
    if not found["providers"]:
        lines.append("No model is set up. Run `lookout provider add NAME`.")
    return "\n".join(lines)


def doctor() -> None:
    """Check that this machine can do an agent's work. Exits 1 on a problem."""
    ensure_host()
    checkup = call("doctor")
    if output.wants_json():
        output.print_json(checkup)
    else:
        for finding in checkup["findings"]:
            sign, style = _SIGNS[finding["state"]]
            output.say(f"{sign} {finding['name']}: {finding['message']}", style)
            if finding["next"]:
                output.say(f"  {finding['next']}")
        if hint := unread_keys():
            output.note(hint)
    raise typer.Exit(0 if checkup["ok"] else 1)
