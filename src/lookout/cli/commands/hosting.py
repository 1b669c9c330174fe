"""The host itself: up, down, and how it is."""

from typing import Annotated

import typer

from lookout.cli import output
from lookout.cli.client import call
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

_SIGNS = {"ok": ("✓", None), "warning": ("!", "yellow"), "problem": ("✗", "red")}


def up(
    no_service: Annotated[
        bool, typer.Option("--no-service", help="Register nothing with the system.")
    ] = False,
    foreground: Annotated[bool, typer.Option("--foreground", help="Run the host in this process.")] = False,
    name: Annotated[str | None, typer.Option(help="This machine's name.")] = None,
    keep_keys: Annotated[
        bool | None,
        typer.Option(
            "--store-keys/--no-store-keys", help="Whether to store this shell's keys for the service."
        ),
    ] = None,
) -> None:
    """Start the host, and return once it answers. It is registered as a service, so that it comes back after a
    crash and at login."""
    if foreground:
        become_host(name)
    started = ensure_host(name)
    notes = [] if no_service or in_chats_shell() else _register(keep_keys)
    found = call("status")
    output.result(
        found | {"alreadyUp": not started},
        f"Lookout is {'up' if started else 'already up'} at {found['url']}",
    )
    if not started and name and name != found["machine"]:
        notes.append(f"It is still called {found['machine']}. To rename it, run `lookout down` first.")
    if not found["providers"] and not output.wants_json():
        notes.append(unread_keys() or "No model is set up yet. Run `lookout provider add NAME`.")
    for note in filter(None, notes):
        output.note(note)


def _register(keep_keys: bool | None) -> list[str | None]:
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
    """Stop the host, and remove its service. Turns in flight go on when it next starts."""
    service = None if in_chats_shell() else registered()
    if service and ends_with_host():  # There is no afterwards for this command.
        service.remove()
    stopped = stop_host(0)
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
