"""The host itself: up, down, and how it is."""

import os
import signal
from typing import Annotated

import typer

from lookout.cli import output
from lookout.cli.client import call, is_up
from lookout.cli.launch import become_host, ensure_host, in_chats_shell, wait_for_exit
from lookout.cli.output import Json
from lookout.cli.providing import unread_keys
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
) -> None:
    """Start the host, and return once it answers."""
    if foreground:
        become_host(name)
    started = ensure_host(name)
    found = call("status")
    output.result(
        found | {"alreadyUp": not started},
        f"Lookout is {'up' if started else 'already up'} at {found['url']}",
    )
    if not started and name and name != found["machine"]:
        output.note(f"It is still called {found['machine']}. To rename it, run `lookout down` first.")
    if not found["providers"] and not output.wants_json():
        output.note(unread_keys() or "No model is set up yet. Run `lookout provider add NAME`.")


def down() -> None:
    """Stop the host. Turns in flight go on when it next starts."""
    if not is_up():
        return output.result({"stopped": False}, "Lookout isn't running.")
    try:
        pid = call("status")["pid"]
        call("shut_down")
    except Refusal as refusal:
        if refusal.code != "version_mismatch" or in_chats_shell():
            raise
        pid = int((find_home() / "host.lock").read_text())
        os.kill(pid, signal.SIGTERM)
    wait_for_exit(pid)
    return output.result({"stopped": True}, "Lookout has stopped.")


def status() -> None:
    """Say whether the host is up, and what it holds. Exits 1 if it is down."""
    found = call("status")
    output.result(found, _in_words(found))


def _in_words(found: Json) -> str:
    chats = counted(sum(found["chats"].values()), "chat")
    states = ", ".join(f"{count} {state}" for state, count in found["chats"].items())
    lines = [
        f"Lookout {found['version']} is up at {found['url']}",
        f"On {found['machine']}, as pid {found['pid']}, in {found['home']}",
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
