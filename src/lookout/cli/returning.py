"""Seeing a browser sign-in through from a terminal, which may be far from any browser."""

import os
import sys

from lookout.cli import client, output
from lookout.cli.output import Json
from lookout.system.desktop import launch, opener
from lookout.system.errors import Refusal

_PATIENCE = 1


def see_through(started: Json, *, browser: bool = True) -> None:
    """Show the page, then wait for the browser to come back, or for its last address on stdin."""
    someone_elses_screen = sys.platform == "darwin" and "SSH_CONNECTION" in os.environ
    program = opener(os.environ) if browser and not someone_elses_screen else None
    opened = program and launch([program, started["url"]], os.environ, _PATIENCE) == 0
    output.note(
        "Sign in in your browser. If it didn't open, open:" if opened else "Open this page and sign in:"
    )
    print(output.clean(started["url"]), file=sys.stderr, flush=True)
    output.note("If the browser ends on a page that doesn't load, paste that page's address here.", "dim")
    try:
        ended = _wait(started["signIn"], started["machine"])
    except KeyboardInterrupt:
        client.call("cancel_sign_in", signIn=started["signIn"], machine=started["machine"])
        raise
    if ended["state"] == "failed":
        raise Refusal("sign_in_failed", ended["message"], ended["next"])
    output.result(ended, ended["message"])


def _wait(sign_in: str, machine: str) -> Json:
    reading, typed = sys.stdin is not None, b""
    with client.Request("watch_sign_in_return", {"signIn": sign_in, "machine": machine}) as watch:
        while True:
            if not reading or watch.answers_before(sys.stdin.fileno()):
                progress: Json = watch.read()["event"]
                if progress["state"] != "waiting":
                    return progress
                continue
            more = os.read(sys.stdin.fileno(), 1 << 16)
            reading = bool(more)
            *lines, typed = (typed + (more or b"\n")).split(b"\n")
            for line in filter(bytes.strip, lines):
                _paste(line.decode(errors="replace"), machine)


def _paste(address: str, machine: str) -> None:
    """A wrong paste leaves the sign-in waiting. Any other failure ends it, and the watch tells of that."""
    try:
        client.call("finish_sign_in", address=address, machine=machine)
    except Refusal as refusal:
        if refusal.code in ("invalid_address", "unknown_sign_in", "invalid_input"):
            output.note(f"{refusal.message} {refusal.next}")
