"""Joins this terminal to a runtime's sign-in on another machine."""

import codecs
import os
import shutil
import sys
import termios
import tty
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from lookout.cli.client import Request, call
from lookout.system.errors import Refusal

_KEYBOARD = 0


@contextmanager
def _raw() -> Iterator[None]:
    """Every key goes to the far terminal, Ctrl-C included."""
    before = termios.tcgetattr(_KEYBOARD) if os.isatty(_KEYBOARD) else None
    try:
        if before:
            tty.setraw(_KEYBOARD)
        yield
    finally:
        if before:
            termios.tcsetattr(_KEYBOARD, termios.TCSADRAIN, before)


def sign_in_there(name: str) -> int:
    """Gives the sign-in's exit code."""
    size = shutil.get_terminal_size()
    call("open_runtime_sign_in", name=name, columns=size.columns, rows=size.lines)
    try:
        with Request("watch_runtime_sign_in", {"name": name}) as request, _raw():
            return _relay(name, request)
    finally:
        with suppress(Refusal):
            call("close_runtime_sign_in", name=name)


def _relay(name: str, request: Request) -> int:
    keys, typing = codecs.getincrementaldecoder("utf-8")("replace"), True
    while True:
        if typing and not request.answers_before(_KEYBOARD):
            typing = bool(typed := os.read(_KEYBOARD, 4096))
            with suppress(Refusal):  # It may just have ended, which the watch then says.
                call("type_in_runtime_sign_in", name=name, text=keys.decode(typed or b"\x04"))
            continue
        update = request.read()["event"]
        print(update["text"], end="", file=sys.stdout, flush=True)
        if update["exitCode"] is not None:
            return int(update["exitCode"])
