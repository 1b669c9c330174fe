"""Calling the host over its Unix socket. Nothing here starts one."""

import json
import select
import socket
import time
from collections.abc import Iterator
from contextlib import suppress
from typing import Self

from lookout.cli.output import Json
from lookout.system.errors import Refusal
from lookout.system.home import PROTOCOL, find_home, socket_path


class Unreachable(Refusal):
    def __init__(self, message: str, next: str = "Start it with `lookout up`.") -> None:
        super().__init__("lookout_unreachable", message, next)


_aimed: Json = {}


def aim(machine: str | None) -> None:
    """Send this command's calls to another machine, unless they name one."""
    if machine:
        _aimed["machine"] = machine


def is_aimed() -> bool:
    return bool(_aimed)


def _connect() -> socket.socket:
    home = find_home()
    path, connection = str(socket_path(home)), socket.socket(socket.AF_UNIX)
    try:
        connection.connect(path)
    except OSError as error:
        connection.close()
        if isinstance(error, PermissionError):
            raise Unreachable(
                f"You aren't allowed to reach the host of {home}.",
                "Check LOOKOUT_HOME and who owns that folder.",
            ) from None
        raise Unreachable(f"Lookout isn't running for {home}.") from None
    return connection


def is_up() -> bool:
    try:
        _connect().close()
    except Unreachable:
        return False
    return True


def comes_up(seconds: float) -> bool:
    """Wait for the host. Nothing announces a socket, so this looks again and again."""
    start = time.monotonic()
    while not is_up():
        if (waited := time.monotonic() - start) >= seconds:
            return False
        time.sleep(0.02 if waited < 3 else 0.25)
    return True


class Request:
    """One request, and the lines that answer it."""

    def __init__(self, operation: str, given: object) -> None:
        given = _aimed | given if isinstance(given, dict) else given
        request = {"protocol": PROTOCOL, "operation": operation, "input": given}
        try:
            line = json.dumps(request, ensure_ascii=False).encode() + b"\n"
        except UnicodeEncodeError:
            raise Refusal(
                "invalid_input",
                "An argument, or a folder's name, isn't valid UTF-8.",
                "Convert it to UTF-8. A prompt in another encoding can come from stdin, with `-`.",
            ) from None
        self._socket = _connect()
        self._received = bytearray()
        with suppress(ConnectionError):  # The host hangs up on a call that is too large, and says why.
            self._socket.sendall(line)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._socket.close()

    def answers_before(self, descriptor: int) -> bool:
        """Wait for the host, or for another file to be readable. True if it was the host."""
        own = self._socket.fileno()
        return b"\n" in self._received or own in select.select([own, descriptor], [], [])[0]

    def read(self) -> Json:
        """The next line, which has `event` or `result`. An `error` is raised."""
        searched = 0
        while (end := self._received.find(b"\n", searched)) < 0:
            searched, more = len(self._received), b""
            with suppress(ConnectionError):
                more = self._socket.recv(1 << 18)
            if not more:
                raise Unreachable("The host went away before it answered.")
            self._received += more
        line: Json = json.loads(self._received[:end])
        del self._received[: end + 1]
        if "error" in line:
            raise Refusal(**line["error"])
        return line


def call(operation: str, /, **given: object) -> Json:
    with Request(operation, given) as request:
        answer: Json = request.read()["result"]
        return answer


def watch(operation: str, /, **given: object) -> Iterator[Json]:
    with Request(operation, given) as request:
        while "event" in (line := request.read()):
            yield line["event"]
