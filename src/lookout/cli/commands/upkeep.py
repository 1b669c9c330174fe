"""Restarting, upgrading and backing up the host."""

import json
import signal
import subprocess
import sys
import time
from pathlib import Path
from typing import Annotated

import psutil  # noqa: F401  # Loaded now: an upgrade replaces its files while this command runs.
import typer

import lookout
from lookout.cli import output
from lookout.cli.arguments import Yes, confirm
from lookout.cli.client import Unreachable, call, comes_up, is_aimed, is_up
from lookout.cli.launch import PATIENCE, ends_with_host, ensure_host, in_chats_shell, stop_host
from lookout.cli.providing import keys_of_host_alone
from lookout.cli.upgrading import Installation, source_of_install
from lookout.cli.wording import counted
from lookout.system.errors import Refusal
from lookout.system.home import find_home

Grace = Annotated[
    int, typer.Option(min=0, metavar="SECONDS", help="How long to wait for turns to finish their step.")
]


def _only_the_user(what: str) -> None:
    if in_chats_shell():
        raise Refusal("not_allowed", f"Only the user can {what}.", "Ask them to.")


def restart(grace: Grace = 600) -> None:
    """Restart the host once each turn has finished its step. Turns go on by themselves."""
    cut_off = 0
    if not ensure_host() or is_aimed():
        before = call("status")
        if before["chats"].get("running") and not output.wants_json():
            output.note("Waiting for a safe point…", "dim")
        cut_off = call("restart", wait=grace)["cutOff"]
        _see_it_go(before["started"])
    found = call("status")
    note = (
        f" {counted(cut_off, 'turn')} didn't reach a safe point, and resumed from a cut." if cut_off else ""
    )
    output.result(
        found | {"cutOff": cut_off}, f"Lookout has restarted, at {found['url']}{note and '.' + note}"
    )


def _see_it_go(started: str) -> None:
    deadline = time.monotonic() + PATIENCE
    while time.monotonic() < deadline and comes_up(deadline - time.monotonic()):
        try:
            if call("status")["started"] != started:
                return
        except Refusal as refusal:
            if refusal.code != "lookout_unreachable":
                raise
        time.sleep(0.05)
    raise Unreachable("The host didn't come back.", "`lookout logs` says why; `lookout up` starts it.")


def upgrade(
    source: Annotated[
        str | None,
        typer.Option("--from", help="A wheel, a folder or a git+ URL. Where it came from by default."),
    ] = None,
    grace: Grace = 600,
) -> None:
    """Install the latest Lookout at a safe point. If the new one won't start, the old one is put back."""
    _only_the_user("upgrade Lookout")
    if ends_with_host():
        raise Refusal(
            "own_terminal",
            "This terminal closes with the host, which would leave the upgrade half done.",
            "Run `lookout upgrade` in a terminal outside Lookout.",
        )
    source, installation = source or source_of_install(), Installation()
    was_up = is_up()
    if was_up and (lost := keys_of_host_alone()):
        raise Refusal(
            "keys_not_stored",
            f"The host has the key of {', '.join(lost)} from its environment, and this shell doesn't.",
            f"Run `lookout provider add {lost[0]}` first.",
        )
    # A host outside its service may be there for this shell's keys, which the service can't see.
    detached = was_up and not call("status")["service"]
    for number in (signal.SIGHUP, signal.SIGTERM):  # A dropped connection must not leave the host down.
        signal.signal(number, signal.default_int_handler)
    stop_host(grace)
    try:
        installation.save()
    except (OSError, KeyboardInterrupt):
        if was_up:
            ensure_host(detached=detached)
        raise
    try:
        installation.install(source)
        ensure_host(detached=detached)
        version = installation.running_version()
    except (Refusal, KeyboardInterrupt) as failure:
        signal.signal(signal.SIGHUP, lambda *_: None)  # A closing terminal sends more than one.
        stop_host(0)
        installation.put_back()
        if was_up:
            ensure_host(detached=detached)
        cause = failure.message if isinstance(failure, Refusal) else "It was interrupted."
        raise Refusal("upgrade_failed", cause, f"Lookout {lookout.__version__} is back as it was.") from None
    installation.forget()
    if not was_up:
        stop_host(grace)
    output.result(
        {"from": lookout.__version__, "to": version},
        f"Upgraded from {lookout.__version__} to {version}.",
    )


def backup(to: Annotated[str | None, typer.Argument(help="A new file, or a folder.")] = None) -> None:
    """Save the running host's state to one file. It holds your keys: keep it private."""
    ensure_host()
    made = call("backup", to=to and (to if is_aimed() else str(Path(to).expanduser().absolute())))
    output.result(made, f"Saved {made['size'] / 2**20:.1f} MB to {made['path']}")


def restore_backup(
    file: Annotated[str, typer.Argument(help="A file from `lookout backup`.")], yes: Yes = False
) -> None:
    """Replace this machine's state with a backup. What was there is moved to `backups/`."""
    _only_the_user("restore a backup")
    path = Path(file).expanduser().absolute()
    path.stat()
    if is_up():
        raise Refusal("already_running", "The host is running.", "Run `lookout down` first.")
    if (find_home() / "lookout.db").exists():
        confirm(f"This replaces the chats, agents and settings in {find_home()}.", yes)
    ran = subprocess.run(
        [sys.executable, "-P", "-m", "lookout.daemon.restore", path], stdout=subprocess.PIPE, check=True
    )
    if error := (answer := json.loads(ran.stdout)).get("error"):
        raise Refusal(**error)
    output.result(
        answer, f"Restored. What was there is in {answer['previous']}\n`lookout up` starts the host."
    )
