"""The host's log, read from its files, so it works with the host down."""

import os
import time
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from lookout.cli import output
from lookout.system.home import find_home, log_path


def logs(
    follow: Annotated[bool, typer.Option("--follow", "-f", help="Go on printing as it grows.")] = False,
    lines: Annotated[
        int, typer.Option("--lines", "-n", min=0, max=10**6, help="How many, from the end.")
    ] = 100,
) -> None:
    """Print the end of the host's log."""
    path = log_path(find_home())
    latest: deque[str] = deque(maxlen=lines)
    with suppress(FileNotFoundError):
        latest += _lines(path.with_name(f"{path.name}.1").read_bytes())
    growth = _growth(path)
    latest += next(growth)
    if not path.exists():
        output.note(f"There is no log yet at {path}.")
    if not follow:
        if latest or output.wants_json():
            output.result({"path": str(path), "lines": list(latest)}, "\n".join(latest))
        return
    while True:
        for line in latest:
            if output.wants_json():
                output.print_json({"line": line}, compact=True)
            else:
                output.say(line)
        time.sleep(0.2)  # As `tail -F` does: there may be no host to announce a change.
        latest = deque(next(growth))


def _lines(data: bytes) -> list[str]:
    return data.decode(errors="replace").splitlines()


def _growth(path: Path) -> Iterator[list[str]]:
    """The lines added since the last look. A rotated file is read to its end before the new one."""
    while True:
        try:
            file = path.open("rb")
        except FileNotFoundError:
            yield []
            continue
        with file:
            current = True
            while current:
                try:
                    current = os.path.samestat(os.fstat(file.fileno()), path.stat())
                except FileNotFoundError:
                    current = False
                yield _lines(file.read())
