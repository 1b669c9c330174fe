"""Where a plane listens, and the addresses by which machines find it."""

import ipaddress
import re
import socket
from typing import NamedTuple
from urllib.parse import urlsplit

import psutil

from lookout.system.errors import Refusal

PORT = 7464
_PORTS = {"tls": PORT, "nats": 4222, "wss": 443, "https": 443, "ws": 80}
_MOST_GUESSES = 4


class Socket(NamedTuple):
    host: str
    port: int

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"

    @property
    def everywhere(self) -> bool:
        return self.host in ("0.0.0.0", "::")

    @property
    def from_here(self) -> "Socket":
        return Socket({"0.0.0.0": "127.0.0.1", "::": "::1"}.get(self.host, self.host), self.port)


def socket_of(text: str) -> Socket:
    found = re.fullmatch(r"(?:\[([0-9a-fA-F:.]+)\]|([A-Za-z0-9.-]*)):([0-9]{1,5})", text.strip())
    if not found or int(found[3]) > 65535:
        raise Refusal(
            "invalid_input", f"{text[:100]!r} is not HOST:PORT.", f"Give one such as 0.0.0.0:{PORT}."
        )
    return Socket(found[1] or found[2] or "0.0.0.0", int(found[3]))


def free(wanted: Socket) -> Socket:
    """The same, with a port picked if it was 0. Refuses if it can't be listened on. Blocks."""
    try:
        family = socket.AF_INET6 if ":" in wanted.host else socket.AF_INET
        with socket.create_server(wanted, family=family) as trial:
            return Socket(wanted.host, trial.getsockname()[1])
    except OSError as error:
        raise Refusal(
            "cannot_listen",
            f"The control plane can't listen on {wanted}: {str(error.strerror).partition(' (while')[0]}.",
            "Give another address or port with `--listen HOST:PORT`.",
        ) from None


def address_of(text: str, port: int | None = None, schemes: tuple[str, ...] = ("tls", "wss", "https")) -> str:
    """A host name or a URL, as a URL with its port. `port` is for a bare name."""
    text = text.strip()
    try:
        url = urlsplit(text if "://" in text else f"tls://{text}")
        port = url.port or (url.scheme == "tls" and port) or _PORTS.get(url.scheme)
        plain = re.fullmatch(r"[A-Za-z0-9._:-]+", url.hostname or "") and re.fullmatch(r"[\w./-]*", url.path)
    except ValueError:
        plain = None
    if not plain or not port or url.scheme not in schemes or "@" in url.netloc or url.query:
        raise Refusal(
            "invalid_input",
            f"{text.rpartition('@')[2][:100]!r} is not an address of a control plane, or has a password in it.",
            f"Give HOST, HOST:PORT, or a URL that starts with {' or '.join(f'{each}://' for each in schemes)}.",
        )
    return f"{url.scheme}://{Socket(url.hostname or '', port)}{url.path.rstrip('/')}"


def guessed(scheme: str, listen: Socket) -> list[str]:
    """This machine's own addresses, public ones first, then its name."""
    if not listen.everywhere:
        return [f"{scheme}://{listen}"]
    own = [
        ipaddress.ip_address(each.address)
        for name, addresses in psutil.net_if_addrs().items()
        for each in addresses
        if each.family == socket.AF_INET and not name.startswith(("docker", "br-", "veth", "virbr"))
    ]
    usable = [ip for ip in own if not ip.is_link_local and not ip.is_loopback]
    hosts = [str(ip) for ip in sorted(usable, key=lambda ip: not ip.is_global)][:_MOST_GUESSES] or [
        "127.0.0.1"
    ]
    return [f"{scheme}://{Socket(host, listen.port)}" for host in (*hosts, socket.gethostname())]
